"""fit, against SciPy's curve_fit."""

import numpy as np
import pytest
from cubes import REST_HZ, gaussian_noise, header, with_blanks, write
from programs import SERVICES, answer, error, made_on, written_fits
from scipy.ndimage import convolve1d
from scipy.optimize import curve_fit

MAPS = ("AMPLITUDE", "CENTER", "SIGMA")
# Channel z lies at z km/s.
IN_KM_S = {"CTYPE3": "VRAD", "CUNIT3": "km/s", "CRVAL3": 0.0, "CDELT3": 1.0, "CRPIX3": 1.0}


def lines(at, *numbers):
    """Amplitudes come first, then centres, then sigmas."""
    each = zip(*np.split(np.array(numbers), 3), strict=True)
    return sum(peak * np.exp(-0.5 * ((at - centre) / sigma) ** 2) for peak, centre, sigma in each)


def maps_of(hdus, suffix=""):
    shape = hdus["CHI2"].data.shape
    return np.concatenate([hdus[name + suffix].data.reshape(-1, *shape) for name in MAPS])


@pytest.mark.parametrize("kind", SERVICES)
def test_a_fit_on_an_uneven_axis_is_that_of_curve_fit(tmp_path, kind):
    rng = np.random.default_rng(1)
    optical = 299792.458 * (REST_HZ / (1.4e9 + 4e5 * (np.arange(300) - 1)) - 1)
    ranges = ((8e-4, 3e-3), (optical[270], optical[30]), (100, 900))
    truth = np.array([rng.uniform(*one, (14, 19)) for one in ranges])
    truth[0, :, :4] = 0
    voxels = lines(optical[:, None, None], *truth) + 1e-4 * gaussian_noise(19, 14, 300).clip(-4, 4)
    voxels = with_blanks(voxels.astype(np.float32))
    cube = write(tmp_path / "c.fits", voxels, header(CDELT3=4e5))
    words = ("--sigma=1e-4", "--spectral=vopt", "--box=1:,2:,5:")
    hdus = made_on(kind, tmp_path / "o.fits", "fit", cube, *words)
    values, errors = maps_of(hdus), maps_of(hdus, "_ERROR")
    assert np.array_equal(np.isfinite(values[0]), truth[0, 2:, 1:] > 0)
    for y, x in np.argwhere(np.isfinite(values[0])):
        spectrum = voxels[5:, y + 2, x + 1]
        seen = np.isfinite(spectrum)
        noise = np.full(seen.sum(), 1e-4)
        best, spread = curve_fit(
            lines, optical[5:][seen], spectrum[seen], truth[:, y + 2, x + 1], noise, True
        )
        assert (abs(values[:, y, x] - best) < 0.02 * errors[:, y, x]).all()
        np.testing.assert_allclose(errors[:, y, x], np.sqrt(np.diag(spread)), rtol=5e-3)


@pytest.mark.parametrize(
    ("count", "peaks", "sigmas", "gaps", "share"),
    [
        (1, (2, 4), (5, 25), (0, 0), 0.99),
        (1, (1e3, 1e5), (0.6, 9), (0, 0), 1),
        (2, (8, 40), (2, 5), (6, 40), 0.99),
        (3, (8, 40), (2, 5), (8, 40), 0.98),
    ],
    ids=["faint", "bright", "two", "three"],
)
def test_the_best_fit_is_found_without_knowing_the_truth(
    tmp_path, count, peaks, sigmas, gaps, share
):
    """The truth itself leaves only the noise, so the best fit must leave less."""
    rng = np.random.default_rng(count)
    shape = (count, 20, 30)
    centres = rng.uniform(30, 70, shape[1:]) + rng.uniform(*gaps, shape).cumsum(axis=0)
    truth = np.concatenate([rng.uniform(*peaks, shape), centres, rng.uniform(*sigmas, shape)])
    noise = gaussian_noise(30, 20, 220)
    voxels = (lines(np.arange(220)[:, None, None], *truth) + noise).astype(np.float32)
    cube = write(tmp_path / "c.fits", voxels, header(**IN_KM_S))
    words = ("--sigma=1", "--min-snr=2", f"--components={count}")
    hdus = written_fits(tmp_path / "o.fits", "fit", cube, *words)
    chi_squared = hdus["CHI2"].data * (220 - 3 * count)
    assert (chi_squared < (noise**2).sum(axis=0) + 0.5).mean() >= share
    assert (np.diff(maps_of(hdus)[count : 2 * count], axis=0) >= 0).all()


@pytest.mark.parametrize(
    "ranges",
    [[(20, 40), (-4, 2), (4, 6)], [(15, 30), (4, 8), (56, 64), (56, 64), (1.5, 3), (9, 16)]],
    ids=["cut by the band", "core and wings"],
)
def test_awkward_lines_are_found(tmp_path, ranges):
    rng = np.random.default_rng(5)
    noise = gaussian_noise(30, 20, 128)
    truth = [rng.uniform(*one, (20, 30)) for one in ranges]
    voxels = np.float32(lines(np.arange(128)[:, None, None], *truth) + noise)
    cube = write(tmp_path / "c.fits", voxels, header(**IN_KM_S))
    hdus = written_fits(
        tmp_path / "o.fits", "fit", cube, "--sigma=1", f"--components={len(truth) // 3}"
    )
    assert (hdus["CHI2"].data * (128 - len(truth)) < (noise**2).sum(axis=0) + 0.5).mean() > 0.995


def test_noise_alone_still_gives_a_number_for_every_spectrum(tmp_path):
    cube = write(tmp_path / "c.fits", with_blanks(gaussian_noise(30, 20, 40)))
    words = ("--sigma=1", "--min-snr=0", "--components=3")
    hdus = written_fits(tmp_path / "o.fits", "fit", cube, *words)
    assert all(np.isfinite(hdu.data).all() for hdu in hdus[1:])


def test_noisy_channels_count_for_less(tmp_path):
    z = np.arange(80)[:, None, None]
    sigmas = np.where(z % 2 == 0, 0.1, 1.0)
    voxels = sigmas * gaussian_noise(90, 80, 80).clip(-4, 4)
    voxels[:, :10] += lines(z, 6, 40.3, 4)
    hdus = written_fits(
        tmp_path / "o.fits",
        "fit",
        write(tmp_path / "c.fits", np.float32(voxels), header(**IN_KM_S)),
    )
    pulls = (maps_of(hdus)[:, :10] - np.reshape([6, 40.3, 4], (3, 1, 1))) / maps_of(hdus, "_ERROR")[
        :, :10
    ]
    np.testing.assert_allclose(pulls.std(axis=(1, 2)), 1, atol=0.12)
    assert hdus["CENTER_ERROR"].data[:10].mean() < 0.06
    assert np.isnan(hdus["CHI2"].data[10:]).all()


def test_correlated_channels_get_a_warning(tmp_path):
    voxels = convolve1d(gaussian_noise(60, 50, 40), [0.25, 0.5, 0.25], axis=0)
    result = answer("fit", write(tmp_path / "c.fits", voxels), "-o", tmp_path / "o.fits")
    assert any("1.6 times larger" in warning for warning in result["warnings"])


def test_a_mask_chooses_the_spectra(tmp_path):
    voxels = lines(np.arange(30)[:, None, None], 9, 14, 3) + 0.1 * gaussian_noise(20, 20, 30)
    cube = write(tmp_path / "c.fits", np.float32(voxels))
    mask = write(tmp_path / "m.fits", np.eye(20, dtype=np.uint8), header("ra", "dec"))
    hdus = written_fits(tmp_path / "o.fits", "fit", cube, "--sigma=0.1", "--mask", mask)
    assert np.array_equal(np.isfinite(hdus["CENTER"].data), np.eye(20))


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--components=4"], 2, "1 to 3"),
        (["--components=3"], 1, "at least 10 channels"),
        (["--sigma=0"], 2, "--sigma must be"),
        (["--min-snr=-1"], 2, "--min-snr must be"),
    ],
)
def test_a_bad_request_is_refused(tmp_path, words, status, cause):
    cube = write(tmp_path / "c.fits", gaussian_noise(9, 8, 9))
    assert cause in error(status, "fit", cube, *words, "-o", tmp_path / "o.fits")
    assert not (tmp_path / "o.fits").exists()
