"""Cubes, maps and uploads, against NumPy and astropy."""

import copy
import gc
import pickle
import subprocess
import warnings

import astropy.units as u
import numpy as np
import pytest
import teravox
from astropy.io import fits
from astropy.wcs import WCS
from cubes import header, write
from galaxies import VOXELS
from programs import wait_until

KM_S = u.km / u.s


def assert_valid_fits(path):
    verdict = subprocess.run(["fitsverify", path], capture_output=True, text=True, check=False)
    assert " 0 error(s)" in verdict.stdout, verdict.stdout + verdict.stderr


def random_view(random):
    def one(length):
        if random.random() < 0.2:
            return int(random.integers(-length, length))
        ends = [int(end) if random.random() < 0.7 else None for end in random.integers(-50, 50, 2)]
        return slice(*ends, random.choice([None, 1, 2, -1, -3]))

    return tuple(map(one, VOXELS.shape))[: random.integers(1, 4)]


def test_any_index_gives_what_numpy_does(cube):
    random = np.random.default_rng(1)
    masked = cube.with_mask(VOXELS[9] > 0) * 2
    values = 2 * np.where(VOXELS[9] > 0, VOXELS, np.nan)
    for view in [random_view(random) for _ in range(60)] + [(..., 3), ()]:
        np.testing.assert_array_equal(masked.filled_data[view].value, values[view], str(view))
        if values[view].ndim == 3 and values[view].size > 0:
            part = masked[view]
            np.testing.assert_array_equal(part.filled_data[:].value, values[view], str(view))
            first = (
                [
                    range(n)[one][0]
                    for n, one in zip(cube.shape, [*view, slice(None), slice(None)], strict=False)
                ]
                if ... not in view and view
                else [0, 0, 0]
            )
            world = cube.wcs.pixel_to_world_values(*first[::-1])
            np.testing.assert_allclose(part.wcs.pixel_to_world_values(0, 0, 0), world, rtol=1e-10)


def test_a_long_chain_of_arithmetic(cube):
    total, values = cube, VOXELS
    for turn in range(40):
        total, values = (
            (total + total) / 2 + turn * cube.unit,
            (values + values) / 2 + np.float32(turn),
        )
    np.testing.assert_array_equal(total.filled_data[:].value, values)


def test_slices_masks_and_arithmetic_hold_no_memory(tmp_path):
    with teravox.start() as service:
        cube = service.open(write(tmp_path / "c.fits", np.tile(VOXELS, (4, 4, 4))))
        cube.max()
        loaded = service.status()["memory"]["used"]
        part = (3 * cube.with_mask(cube > 0 * cube.unit))[2:]
        assert part.min().value > 0
        slab = cube[2:, 3:]
        assert slab.spectrum(at=(12, 11))["values"][7] == VOXELS[9, 14, 12]
        assert service.status()["memory"]["used"] < 1.2 * loaded
        soft = cube.smooth(fwhm_xy=2)
        assert service.status()["memory"]["used"] > 1.8 * loaded
        del cube, part, slab, soft
        gc.collect()
        wait_until(lambda: service.status()["cubes"] == [])


@pytest.mark.parametrize("layout", ["fortran", "integers", "masked", "quantity", "four axes"])
def test_an_array_of_any_layout(service, layout):
    plain = np.nan_to_num(100 * VOXELS).round()
    given, want = {
        "fortran": (np.asfortranarray(VOXELS, float)[::-1], VOXELS[::-1]),
        "integers": (plain.astype(">i2"), plain),
        "masked": (np.ma.masked_less(plain, 0), np.where(plain < 0, np.nan, plain)),
        "quantity": (VOXELS * u.K, VOXELS),
        "four axes": (VOXELS[None], VOXELS),
    }[layout]
    cube = service.from_array(given, header("ra", "dec", "freq", "stokes"))
    assert cube.unit == (u.K if layout == "quantity" else u.Jy / u.beam)
    assert cube.spectral_axis[1] == 1.4 * u.GHz
    np.testing.assert_array_equal(cube.unmasked_data[:].value, want)


def test_an_array_without_a_header_and_an_hdu(service, path):
    bare = service.from_array(VOXELS)
    assert (bare.unit, bare.moment0().unit) == (u.one, u.pix)
    with fits.open(path) as hdus:
        assert service.open(hdus).max() == np.nanmax(VOXELS) * u.Jy / u.beam
        with pytest.raises(teravox.UsageError, match="array of shape"):
            service.from_array(VOXELS.T, hdus[0].header)


def test_spectral_cubes_constructor(cube):
    made = teravox.SpectralCube(VOXELS, cube.wcs, mask=VOXELS > 0, header=cube.header)
    assert made.beam.major == cube.beam.major
    assert u.allclose(made.moment0(), cube.with_mask(VOXELS > 0).moment0(), equal_nan=True)


def test_a_logarithmic_axis_has_its_true_widths(tmp_path, service):
    cards = header(CTYPE3="WAVE-LOG", CUNIT3="Angstrom", CRVAL3=4000.0, CDELT3=100.0, CRPIX3=1.0)
    cube = service.open(write(tmp_path / "c.fits", np.ones((32, 2, 3), "f4"), cards))
    edges = 4000 * np.exp(100 * np.array([-0.5, 31.5]) / 4000)
    with pytest.warns(teravox.TeravoxWarning, match="differ from CDELT3"):
        assert cube.moment0()[0, 0].value == pytest.approx(np.diff(edges)[0], rel=1e-9)

    # No formula describes its velocities, so they become a table.
    moving = cube[3:].with_spectral_unit(KM_S, "optical", 5000 * u.AA)
    want = cube.spectral_axis[3:].to(KM_S, u.doppler_optical(5000 * u.AA))
    assert u.allclose(moving.spectral_axis, want, rtol=1e-9)
    assert moving.wcs.pixel_to_world_values(0, 0, 7)[2] == pytest.approx(want[7].si.value)
    moving.write(tmp_path / "out.fits")
    assert_valid_fits(tmp_path / "out.fits")
    assert u.allclose(service.open(tmp_path / "out.fits").spectral_axis, want, rtol=1e-9)


def test_written_files(tmp_path, service):
    cards = header("ra", "dec", "stokes", "freq", OBJECT="<b>M 1</b>", CELLSCAL="CONSTANT")
    cube = service.open(write(tmp_path / "c.fits", VOXELS[:, None], cards))
    line = cube.with_spectral_unit(KM_S, "optical")[3:, 5:].with_mask(VOXELS[3:, 5:] > 0)
    assert "&lt;b&gt;M 1" in line._repr_html_() and "<b>M 1" in repr(line)
    made = [
        line,
        line.moment0(),
        line.mean(axis=(1, 2)),
        line.max(axis=1),
        line.moment(1, errors=True),
    ]
    for number, one in enumerate(made):
        one.write(tmp_path / f"{number}.fits")
        assert_valid_fits(tmp_path / f"{number}.fits")
        values, written = fits.getdata(tmp_path / f"{number}.fits", header=True)
        np.testing.assert_array_equal(values, one.filled_data[:].value)
        assert (u.Unit(written["BUNIT"]), written["OBJECT"]) == (one.unit, "<b>M 1</b>")
    assert WCS(fits.getheader(tmp_path / "0.fits")).pixel_to_world_values(0, 0, 2)[
        2
    ] == pytest.approx(
        (1.4e9 + 4 * 5e4 << u.Hz).to_value(u.m / u.s, u.doppler_optical(cards["RESTFRQ"] * u.Hz))
    )
    before = sorted(tmp_path.iterdir())
    with pytest.raises(FileExistsError):
        line.write(tmp_path / "0.fits")
    write(tmp_path / "c.fits", VOXELS[:5])
    with pytest.raises(teravox.Error, match="has changed"):
        cube.write(tmp_path / "0.fits", overwrite=True)
    assert sorted(tmp_path.iterdir()) == before
    assert fits.getdata(tmp_path / "0.fits").shape == line.shape


def test_a_maps_coordinates_follow_it_or_are_dropped(cube):
    peak = cube.max(axis=0)
    place = peak.wcs.pixel_to_world_values(7, 5)
    kept = [
        2 * peak,
        np.abs(peak),
        peak.to(u.mJy / u.beam),
        copy.deepcopy(peak),
        pickle.loads(pickle.dumps(peak)),
    ]
    for same in kept:
        assert same.wcs.pixel_to_world_values(7, 5) == place
    np.testing.assert_allclose(peak[2:, 3:].wcs.pixel_to_world_values(4, 3), place)
    for other in (peak.T, peak[::-1], peak[3], peak.sum(axis=0), np.flipud(peak), np.roll(peak, 1)):
        assert not hasattr(other, "wcs")


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda c: c > 0.1, "give a quantity"),
        (lambda c: c + 1 * u.K, "cannot be added"),
        (lambda c: c[5:5], "no voxel"),
        (lambda c: c.with_mask(VOXELS), "booleans"),
        (lambda c: c.with_mask(np.ones((3, 3), bool)), "broadcast"),
        (lambda c: c[1:].with_mask(c[:-1] > 0 * c.unit), "coordinates"),
        (lambda c: c.with_mask(c > 9 * c.unit).minimal_subcube(), "no voxel"),
        (lambda c: c.spectral_slab(1 * KM_S, 2 * KM_S), "with_spectral_unit"),
        (lambda c: c.with_spectral_unit(KM_S), "velocity_convention"),
        (lambda c: c.to(u.kg), "cannot be converted"),
        (lambda c: c.sum(axis=(0, 0)), "axis takes"),
        (lambda c: (c > 0 * c.unit) and c, "not true or false"),
        (lambda c: c + teravox.from_array(VOXELS, c.header), "different services"),
    ],
)
def test_a_mistake_is_named(cube, action, cause):
    with pytest.raises(teravox.UsageError, match=cause):
        action(cube).max()


def test_the_deviation_of_a_sample(cube):
    for axis in (None, 1, (0, 2)):
        want = np.nanstd(VOXELS[:4, 2:].astype(float), axis, ddof=1)
        np.testing.assert_allclose(cube[:4, 2:].std(axis, ddof=1).value, want)


def test_a_thin_kernel_is_warned_of(cube):
    with pytest.warns(teravox.TeravoxWarning, match="under 2 pixels"):
        cube[:1].convolve_to(teravox.Beam(*[60, 23] * u.arcsec, 30 * u.deg))
    with warnings.catch_warnings(action="error"):
        cube[:1].convolve_to(teravox.Beam(*[60, 30] * u.arcsec, 30 * u.deg))


def test_a_compressed_files_table_stays_out_of_its_header(tmp_path, service):
    fits.CompImageHDU(np.nan_to_num(VOXELS), header(OBJECT=90 * "x")).writeto(tmp_path / "c.fits")
    service.open(tmp_path / "c.fits").write(tmp_path / "plain.fits")
    assert_valid_fits(tmp_path / "plain.fits")
    assert [
        key for key in fits.getheader(tmp_path / "plain.fits") if key.startswith(("T", "Z"))
    ] == []


def test_odd_thresholds(cube):
    count = np.isfinite(VOXELS).sum()
    assert (cube > -np.inf * cube.unit).sum() == (cube < 1e300 * cube.unit).sum() == count
    assert not (cube > np.nan * cube.unit).any()
    assert np.isnan(cube.with_mask(cube > 9 * cube.unit).sum())
