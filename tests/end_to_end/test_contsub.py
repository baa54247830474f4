"""contsub, against NumPy's least squares."""

import numpy as np
import pytest
from astropy.io import fits
from cubes import gaussian_noise, with_blanks, write
from programs import SERVICES, answer, error, made_on, running_service, written_fits
from scipy.ndimage import convolve1d


def polynomials(voxels, order, excluded=()):
    z = np.arange(len(voxels))
    model = np.full(voxels.shape, np.nan)
    for y, x in np.ndindex(voxels.shape[1:]):
        used = np.isfinite(voxels[:, y, x]) & ~np.isin(z, excluded)
        if used.sum() > order:
            model[:, y, x] = np.polynomial.Legendre.fit(
                z[used], voxels[used, y, x].astype(float), order
            )(z)
    return model


def channels(count):
    return np.arange(count, dtype=np.float32)[:, None, None]


@pytest.mark.parametrize("kind", SERVICES)
@pytest.mark.parametrize("shape", [(37, 11, 700), (70, 60, 24)], ids=["deep", "wide"])
def test_each_spectrum_loses_its_polynomial(tmp_path, kind, shape):
    voxels = gaussian_noise(*shape) + 40 + 9 * np.sqrt(channels(shape[2]) / shape[2])
    voxels[:, 5:] = with_blanks(voxels[:, 5:])
    voxels[:, 3, :20] = voxels[2:, 4, 7] = voxels[7] = np.nan
    cube = write(tmp_path / "c.fits", voxels)
    words = ("--order=3", "--exclude=9:12,11:14,~1.4GHz", "--continuum-out", tmp_path / "p.fits")
    got = made_on(kind, tmp_path / "o.fits", "contsub", cube, *words)[0].data
    model = polynomials(voxels, 3, np.r_[0:2, 9:14])
    np.testing.assert_allclose(got, voxels - model, atol=5e-5)
    np.testing.assert_allclose(fits.getdata(tmp_path / "p.fits"), model, atol=5e-5)


def test_a_box_of_a_resident_cube_reaches_every_halo(tmp_path):
    voxels = gaussian_noise(30, 26, 80) + channels(80)
    write(tmp_path / "c.fits", voxels)
    part = voxels[5:70, 1:20, 3:]
    write(tmp_path / "wanted.fits", (part - polynomials(part, 2)).astype(np.float32))
    with running_service(tmp_path, "--clients=7") as service:
        words = ("--box=3:,1:20,5:70", "--order=2", "--exclude=none", "--as=line")
        assert answer("contsub", "c.fits", *words, *service.flags)["fitted_channels"] == 65
        # Samples between voxels read the halos.
        got, wanted = (
            answer("spectrum", *ends, "--samples=999", *service.flags)["values"]
            for ends in (
                ("@line", "--from=3,1,5", "--to=29,19,69"),
                ("wanted.fits", "--from=0,0,0", "--to=26,18,64"),
            )
        )
    np.testing.assert_allclose(got, wanted, atol=1e-4)


def test_a_few_channels_at_one_end_still_fix_a_quintic(tmp_path):
    voxels = gaussian_noise(9, 2, 2000)
    voxels[8:] = np.nan
    cube = write(tmp_path / "c.fits", voxels)
    got = written_fits(tmp_path / "o.fits", "contsub", cube, "--order=5", "--exclude=none")[0].data
    np.testing.assert_allclose(got, voxels - polynomials(voxels, 5), atol=1e-5)


def line_of(kind, z, rng):
    def at(low, high):
        return z - rng.uniform(low, high, (20, 30))

    def bump(peak, sigma, low=20, high=236):
        return peak * np.exp(-0.5 * (at(low, high) / sigma) ** 2)

    return {
        "none": lambda: 0 * bump(1, 1),
        "narrow": lambda: bump(100, 1),
        "absorption": lambda: bump(-12, 5),
        "faint and wide": lambda: 2.0 * (abs(at(70, 186)) < 20),
        "a third of the band": lambda: 20.0 * (abs(at(60, 196)) < 42),
        "the middle third": lambda: 20.0 * (abs(at(118, 138)) < 42),
        "forest": lambda: sum(bump(30, 1.2) for _ in range(10)),
    }[kind]()


@pytest.mark.parametrize("is_smoothed", [False, True], ids=["white", "hanning"])
@pytest.mark.parametrize(
    "line", ["none", "narrow", "absorption", "faint and wide", "the middle third", "forest"]
)
def test_lines_that_are_found_shift_the_fit_less_than_noise_does(tmp_path, line, is_smoothed):
    z = channels(256)
    noise = gaussian_noise(30, 20, 256)
    if is_smoothed:
        noise = convolve1d(noise, [0.25, 0.5, 0.25], axis=0)
    continuum = 500 - 0.3 * z
    voxels = continuum + noise + line_of(line, z, np.random.default_rng(2))
    cube = write(tmp_path / "c.fits", with_blanks(voxels.astype(np.float32)))
    answer("contsub", cube, "--continuum-out", tmp_path / "p.fits")
    miss = fits.getdata(tmp_path / "p.fits") - continuum
    of_noise = np.sqrt(2 / 256)
    assert abs(miss.mean()) < (0.1 if line == "none" else 1) * of_noise
    assert miss.std() < (1.25 if line == "none" else 2) * of_noise


@pytest.mark.parametrize("order", [2, 3, 5])
@pytest.mark.parametrize(
    ("curvature", "line"),
    [(8, "none"), (300, "narrow"), (8, "absorption"), (0, "the middle third"), (300, "forest")],
)
def test_a_high_order_follows_the_continuum_and_not_the_line(tmp_path, order, curvature, line):
    z = channels(256)
    continuum = 100 + curvature * np.polynomial.Legendre.basis(order, [0, 255])(z)
    voxels = continuum + gaussian_noise(30, 20, 256) + line_of(line, z, np.random.default_rng(2))
    cube = write(tmp_path / "c.fits", voxels.astype(np.float32))
    answer("contsub", cube, f"--order={order}", "--continuum-out", tmp_path / "p.fits")
    misses = (fits.getdata(tmp_path / "p.fits") - continuum).std(axis=0)
    assert np.percentile(misses, 99) < 1 and misses.max() < 2


def test_a_wide_line_off_the_middle_seldom_tilts_the_fit(tmp_path):
    line = line_of("a third of the band", channels(256), np.random.default_rng(2))
    cube = write(tmp_path / "c.fits", with_blanks(np.float32(line + gaussian_noise(30, 20, 256))))
    answer("contsub", cube, "--continuum-out", tmp_path / "p.fits")
    assert (abs(fits.getdata(tmp_path / "p.fits")).max(axis=0) < 1).mean() > 0.95


def test_too_few_channels_give_blanks_and_a_warning(tmp_path):
    cube = write(tmp_path / "c.fits", gaussian_noise(9, 5, 12))
    result = answer("contsub", cube, "--order=2", "--exclude=2:", "-o", tmp_path / "o.fits")
    assert "needs 3 channels" in result["warnings"][0]
    assert np.isnan(fits.getdata(tmp_path / "o.fits")).all()


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--order=6"], 2, "0 to 5"),
        (["--exclude=1:3,900:1300"], 1, "range 2 has no channel"),
        (["--exclude=5:5"], 1, "leaves out its end"),
        (["--exclude=3~1.4GHz"], 2, "--exclude: give both bounds"),
        (["--continuum-out=./o.fits"], 2, "same file"),
        (["--continuum-out=c.fits"], 1, "exists"),
    ],
)
def test_a_bad_request_writes_nothing(tmp_path, words, status, cause):
    write(tmp_path / "c.fits", gaussian_noise(9, 5, 12))
    assert cause in error(status, "contsub", "c.fits", *words, "-o", "o.fits", cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["c.fits"]
