"""One expression gives the same answer in Teravox and in spectral-cube."""

import warnings

import astropy.units as u
import numpy as np
import pytest
import teravox
from astropy.convolution import CustomKernel, Gaussian1DKernel
from astropy.io import fits
from cubes import header, with_beams, write
from galaxies import VOXELS
from other_formats import as_casa, as_channel_images, as_hdf5, as_miriad
from radio_beam import Beam
from spectral_cube import SpectralCube

pytestmark = pytest.mark.filterwarnings("ignore")
KM_S = u.km / u.s
STRIPES = np.indices(VOXELS.shape).sum(axis=0) % 3 > 0


def radio(cube):
    return cube.with_spectral_unit(KM_S, velocity_convention="radio")


def bright(cube):
    return cube.with_mask(cube > 0.1 * cube.unit)


def small(cube):
    return cube[:, 10:17, 9:15]


def grid(cube, first, last):
    axis = cube.spectral_axis
    return axis[0] + (axis[1] - axis[0]) * np.linspace(first, last, 23)


def corner(cube, x, y):
    return cube.wcs.celestial.pixel_to_world_values(x, y) * u.deg


def turned(cube):
    target = cube.wcs.deepcopy()
    target.wcs.crval[:2] = cube.wcs.celestial.pixel_to_world_values(22, 20)
    target.wcs.crpix[:2] = 6, 5
    target.wcs.cdelt[:2] *= 1.7
    target.wcs.pc = [[0.8, 0.6, 0], [-0.6, 0.8, 0], [0, 0, 1]]
    return fits.PrimaryHDU(np.zeros((len(cube), 10, 12), "f4"), target.to_header()).header


EXPRESSIONS = {
    "box": lambda c: c[2:, :-4, 14:][1:6, 3:, :20],
    "backward": lambda c: radio(c)[::-1],
    "spectrum": lambda c: c.with_mask(STRIPES)[:, 14, 12],
    "masked spectrum": lambda c: c.with_mask(STRIPES)[:, 14, 12].filled_data[:],
    "channel": lambda c: bright(c)[:, 4:][9],
    "row": lambda c: u.Quantity(c[:, 14, :]),
    "slab": lambda c: radio(c).spectral_slab(4200 * KM_S, 4100 * KM_S),
    "subcube": lambda c: c.subcube(*corner(c, 9, 7)[:1], *corner(c, 30, 25)[:1], 7, 26),
    "subcube from a corner": lambda c: c.subcube(xlo=corner(c, 9, 7)[0], ylo=corner(c, 9, 7)[1]),
    "minimal": lambda c: bright(c).minimal_subcube(),
    "minimal on the sky": lambda c: bright(c).minimal_subcube(spatial_only=True),
    "relativistic": lambda c: c.with_spectral_unit(KM_S, "relativistic").spectral_axis,
    "another line": lambda c: radio(c).with_spectral_unit(KM_S, rest_value=1.41 * u.GHz)[:, :3],
    "another line's frequencies": lambda c: radio(c).with_spectral_unit(u.MHz, None, 2 * u.GHz),
    "wavelengths": lambda c: c.with_spectral_unit(u.cm).spectral_axis,
    "logic": lambda c: c.with_mask(~(c > 0.1 * c.unit) & ((c > 0 * c.unit) | STRIPES)),
    "mask at blanks": lambda c: (~(c > 0 * c.unit)).include() * u.one,
    "either at blanks": lambda c: ((c > 0 * c.unit) | STRIPES).include() * u.one,
    "one or the other": lambda c: ((c > 0 * c.unit) ^ STRIPES).include() * u.one,
    "mask of a part": lambda c: bright(c).with_mask(STRIPES[0])[4:12, 9:].mask.include() * u.one,
    "replaced mask": lambda c: bright(c).with_mask(c < 0 * c.unit, inherit_mask=False),
    "channels": lambda c: c.mask_channels(np.arange(len(c)) % 4 > 0)[2:].mean(axis=0),
    "std of channels": lambda c: bright(c).std(axis=(1, 2))[5:14],
    "median of rows": lambda c: u.Quantity(c.median(axis=2)),
    "percentiles": lambda c: c.percentile([5, 95]),
    "noise map": lambda c: c.mad_std(axis=0),
    "argmax": lambda c: c[:, 2:].argmax(axis=0) * u.one,
    "argmin of all": lambda c: c.argmin() * u.one,
    "peak velocity": lambda c: bright(radio(c)).argmax_world(axis=0),
    "moment 0": lambda c: radio(c).moment0(),
    "moment 1": lambda c: bright(c).moment1(),
    "negative variance": lambda c: (radio(c) - 0.03 * c.unit)[:, 10:18, 8:16].moment2(),
    "fwhm": lambda c: bright(radio(c)).linewidth_fwhm(),
    "kelvin": lambda c: bright(radio(c)).to(u.mK),
    "per steradian": lambda c: c.to(u.K).to(u.MJy / u.sr),
    "per pixel": lambda c: c.to(u.Jy / u.pix),
    "other units": lambda c: c * c.to(u.mJy / u.beam),
    "shifted": lambda c: c[1:] - c[:-1],
    "left mask": lambda c: bright(c) + c.with_mask(STRIPES),
    "less a spectrum": lambda c: c - c.mean(axis=(1, 2)).quantity[:, None, None],
    "root": lambda c: bright(c) ** 0.5,
    "binned": lambda c: bright(c).downsample_axis(5, axis=2),
    "beam": lambda c: c[8:11].convolve_to(Beam(50 * u.arcsec, 40 * u.arcsec, 70 * u.deg)),
    "smoothed": lambda c: small(bright(c)).spectral_smooth(Gaussian1DKernel(1.5)),
    "lopsided": lambda c: small(c).spectral_smooth(CustomKernel(np.array([3.0, 2, 0, -1, 1]))),
    "interpolated": lambda c: small(radio(c)).spectral_interpolate(grid(radio(c), 28.3, 1.2)),
    "beyond the band": lambda c: small(c).spectral_interpolate(grid(c, -3.3, 36.1)),
    "filled beyond": lambda c: small(c).spectral_interpolate(grid(c, -3.3, 9.1), fill_value=7),
    "coarser sky": lambda c: c[8:12].reproject(turned(c[8:12])),
    "world": lambda c: u.Quantity(c[3:, 5:].world[2, :, 4:9][1:]),
    "extrema": lambda c: c.world_extrema,
}


def assert_same(got, want, tolerance=2e-5):
    if hasattr(want, "wcs"):
        corners = np.array([np.zeros(want.ndim), np.subtract(want.shape[::-1], 1)])
        there = want.wcs.wcs_world2pix(got.wcs.wcs_pix2world(corners, 0), 0)
        np.testing.assert_allclose(there, corners, atol=1e-3)
    if hasattr(want, "spectral_axis"):
        assert_same(got.spectral_axis, u.Quantity(want.spectral_axis), 1e-7)
    if hasattr(want, "spectral_slab"):
        got, want = got.filled_data[:], want.filled_data[:]
    assert (got.unit, got.shape) == (want.unit, want.shape)
    values = np.asarray(want.value, float)
    spread = np.nanmax(values) - np.nanmin(values) or np.nanmax(abs(values))
    np.testing.assert_allclose(got.value, values, rtol=0, atol=tolerance * spread)


@pytest.fixture(scope="module")
def theirs(path):
    return SpectralCube.read(path)


@pytest.fixture(scope="module")
def streamed(path):
    with teravox.start(clients=2, storage="streamed", memory_limit="2MB") as service:
        yield service.open(path)


@pytest.mark.parametrize("name", EXPRESSIONS)
def test_an_expression(cube, streamed, theirs, name):
    want = EXPRESSIONS[name](theirs)
    # radio_beam samples its kernel, and Teravox gives it the exact moments.
    tolerance = 2e-3 if name == "beam" else 2e-5
    assert_same(EXPRESSIONS[name](cube), want, tolerance)
    assert_same(EXPRESSIONS[name](streamed), want, tolerance)


def test_a_beam_for_each_channel(tmp_path, service):
    cards = header(BMAJ=None, BMIN=None, BPA=None, CASAMBM=True)
    path = with_beams(write(tmp_path / "c.fits", VOXELS, cards), np.linspace(30, 45, 32), 22)
    for number, unit in enumerate(("arcsec", "arcsec", "deg"), 1):
        fits.setval(path, f"TUNIT{number}", value=unit, extname="BEAMS")
    got, want = service.open(path)[4:20], SpectralCube.read(path)[4:20]
    assert u.allclose(got.beams.major, want.beams.major)
    assert_same(got.to(u.K), want.to(u.K))
    got.write(tmp_path / "out.fits")
    assert u.allclose(SpectralCube.read(tmp_path / "out.fits").beams.major, want.beams.major)
    with pytest.raises(teravox.AbsentError, match="its own beam"):
        _ = got.beam


def test_the_spectral_unit_is_the_files(tmp_path, service):
    cards = header(CTYPE3="VRAD", CUNIT3="km/s", CRVAL3=900.0, CDELT3=-5.0, BUNIT="JY/BEAM")
    path = write(tmp_path / "c.fits", VOXELS, cards)
    assert_same(bright(service.open(path)).moment1(), bright(SpectralCube.read(path)).moment1())


def test_every_name_of_spectral_cube_works_or_says_that_it_is_absent(cube):
    for name in [name for name in dir(SpectralCube) if not name.startswith("_")]:
        with warnings.catch_warnings():
            try:
                getattr(cube, name)
            except AttributeError as error:
                assert isinstance(error, teravox.Error), name


@pytest.mark.parametrize(
    "action",
    [
        lambda c: c.moment(order=3),
        lambda c: c.moment(order=1, axis=1),
        lambda c: c.downsample_axis(2, 0, estimator=np.nanmax),
        lambda c: c.reproject(c.header, order="bicubic"),
        lambda c: c.spectral_smooth(Gaussian1DKernel(1), boundary="wrap"),
        lambda c: c.percentile(5, method="nearest"),
        lambda c: c[[1, 3]],
    ],
)
def test_what_would_differ_is_refused(cube, action):
    with pytest.raises(teravox.UnsupportedError):
        action(cube)


@pytest.mark.parametrize("writer", [as_casa, as_miriad, as_hdf5, as_channel_images])
def test_other_formats_open_as_their_twin_does(tmp_path, service, path, writer):
    cube, twin = service.open(writer(path, tmp_path / "image")), SpectralCube.read(path)
    np.testing.assert_array_equal(cube.filled_data[:], twin.filled_data[:])
    for own, wanted in zip(cube.world[-1, -1, :], twin.world[-1, -1, :], strict=True):
        np.testing.assert_allclose(own.to_value(wanted.unit), wanted.value, rtol=1e-9)
