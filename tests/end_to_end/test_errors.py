"""Errors of moments and spectra, against covariance matrices and against the scatter of noise."""

import csv

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import REST_HZ, gaussian_noise, header, with_beams, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, run, written_fits
from scipy.linalg import toeplitz
from scipy.ndimage import convolve1d, gaussian_filter

FWHM = np.sqrt(8 * np.log(2))
HANNING = (1, 2, 1)
NO_BEAM = {"BMAJ": None, "BMIN": None, "BPA": None, "BUNIT": "Jy/pixel"}
ROUND_BEAM = {"BMAJ": 0.006, "BMIN": 0.006}
CHANNEL_KM_S = 299792.458 * 5e4 / REST_HZ
# With 40 clients, some hold fewer channels than are correlated.
SERVICES = {
    "one": (("--clients=1",), None),
    "forty": (("--clients=40",), None),
    "streamed": (("--clients=3", "--storage=streamed", "--memory-limit=1MB"), None),
    "emulated": (("--clients=3",), ON_EMULATED_GPU),
}
on_each_service = pytest.mark.parametrize(("flags", "env"), SERVICES.values(), ids=SERVICES)


def noise(nx, ny, nz, window=(1,), beam=0, seed=1):
    """Noise of deviation 1, smoothed along z, and correlated on the sky as a beam of that FWHM."""
    voxels = gaussian_noise(nx, ny, nz + 2 * len(window), seed).astype(float)
    voxels = gaussian_filter(voxels, (0, *[beam / FWHM / np.sqrt(2)] * 2), mode="wrap")
    voxels = convolve1d(voxels, window, axis=0)[len(window) : -len(window)]
    return voxels / voxels.std()


def correlation_of(window):
    return np.correlate(window, window, "full")[len(window) :] / np.dot(window, window)


def channel_matrix(reply, channels):
    return toeplitz(np.r_[1, reply["channel_correlation"], np.zeros(channels)][:channels])


def bell(at, center, sigma):
    return np.exp(-0.5 * ((at - center) / sigma) ** 2)


def save(path, voxels, variance=None, **cards):
    write(path, voxels.astype(np.float32), header(**cards))
    if variance is not None:
        fits.append(path, variance.astype(np.float32), fits.Header({"EXTNAME": "STAT"}))
    return path


def floats(values):
    return np.array(values, dtype=float)


def velocities(channels):
    return 299792.458 * (1 - 1.4e9 / REST_HZ) - CHANNEL_KM_S * (np.arange(channels) - 1.0)


def moment_of(voxels, order):
    """Blanks must be 0. Complex values give derivatives."""
    velocity = velocities(len(voxels))[:, None, None]
    total = voxels.sum(axis=0)
    mean = (voxels * velocity).sum(axis=0) / total
    spread = (voxels * (velocity - mean) ** 2).sum(axis=0) / total
    return [total * CHANNEL_KM_S, mean, np.sqrt(spread)][order]


def propagated(voxels, used, sigmas, matrix, order):
    """The error of a moment, from its derivative by each voxel."""
    values = np.where(used, voxels, 0)
    steps = 1e-20j * np.eye(len(voxels))[:, :, None, None]
    with np.errstate(all="ignore"):
        slopes = np.array([moment_of(values + step, order).imag / 1e-20 for step in steps])
        slopes = np.where(used, slopes * sigmas, 0)
        errors = np.sqrt(np.einsum("iyx,ij,jyx->yx", slopes, matrix, slopes))
        return np.where(used.any(axis=0) & np.isfinite(moment_of(values, order)), errors, np.nan)


def moment_errors(folder, *words, **options):
    reply = answer("moment", *words, "--errors", "-o", folder / "m.fits", "--overwrite", **options)
    return reply, fits.getdata(folder / "m.fits", "ERROR")


@pytest.fixture(scope="module")
def field(tmp_path_factory):
    """A line in uneven, correlated noise with blanks, its variance, and a ragged mask."""
    folder = tmp_path_factory.mktemp("errors")
    z, y, x = np.indices((70, 30, 34))
    sigmas = np.sqrt((1 + z / 70 + x / 100).astype(np.float32), dtype=float)
    line = 40 * bell(z, 20 + x, 3) * (y > 16)
    voxels = with_blanks((sigmas * noise(34, 30, 70, (1,) * 5) + line).astype(np.float32))
    used = (abs(z - 20 - x) < 9) & (gaussian_noise(34, 30, 70, seed=3) > -1) & (y > 18) & (x > 2)
    write(folder / "mask.fits", used.astype(np.uint8))
    cube = save(folder / "cube.fits", voxels, sigmas**2)
    return cube, folder / "mask.fits", voxels.astype(float), sigmas, used


@on_each_service
@pytest.mark.parametrize("order", [0, 1, 2])
def test_moment_errors_are_propagated_through_the_voxels_used(tmp_path, field, order, flags, env):
    cube, mask, voxels, sigmas, used = field
    words = (cube, f"--order={order}", "--mask", mask, "--variance=STAT", *flags)
    reply, errors = moment_errors(tmp_path, *words, env=env)
    np.testing.assert_allclose(reply["channel_correlation"], [0.8, 0.6, 0.4, 0.2], atol=0.05)
    wanted = propagated(
        voxels, used & np.isfinite(voxels), sigmas, channel_matrix(reply, 70), order
    )
    np.testing.assert_allclose(errors, wanted, rtol=1e-5)
    plain = written_fits(tmp_path / "plain.fits", "moment", *words[:4])
    np.testing.assert_allclose(fits.getdata(tmp_path / "m.fits"), plain[0].data, rtol=1e-6)


@on_each_service
def test_a_threshold_chooses_the_voxels_of_the_errors(tmp_path, field, flags, env):
    cube, _, voxels, _, _ = field
    words = (cube, "--box=1:30,4:,5:66", "--sigma=2", *flags)
    part = voxels[5:66, 4:, 1:30]
    reply, errors = moment_errors(tmp_path, *words, "--above=1.5", env=env)
    wanted = propagated(part, part > 1.5, 2, channel_matrix(reply, 61), 0)
    np.testing.assert_allclose(errors, wanted, rtol=1e-5)
    assert any("threshold" in warning for warning in reply["warnings"])

    # One noise cell makes the clip a plain threshold.
    reply, errors = moment_errors(tmp_path, *words, "--sigma-clip=2", "--cell=99,99,99", env=env)
    center = np.nanmedian(part)
    level = center + 2 * 1.4826 * np.nanmedian(abs(part - center))
    wanted = propagated(part, part >= level, 2, channel_matrix(reply, 61), 0)
    np.testing.assert_allclose(errors, wanted, rtol=1e-5)


@pytest.mark.parametrize("order", [0, 1, 2])
def test_moment_errors_match_the_scatter(tmp_path, order):
    z = np.arange(48)[:, None, None]
    voxels = (0.6 + z / 40) * noise(90, 80, 48, HANNING) + 60 * bell(z, 22.3, 3)
    cube = save(tmp_path / "c.fits", voxels, **NO_BEAM)
    _, errors = moment_errors(tmp_path, cube, f"--order={order}", "--box=:,:,13:33", "--clients=3")
    assert np.median(errors) == pytest.approx(fits.getdata(tmp_path / "m.fits").std(), rel=0.04)


def test_a_narrow_line_far_from_the_middle_keeps_its_precision(tmp_path):
    voxels = np.zeros((30000, 1, 2))
    voxels[3:7] = np.reshape([1, 3, 4, 2], (4, 1, 1))
    words = (save(tmp_path / "c.fits", voxels), "--order=2", "--above=0", "--sigma=0.1")
    reply, errors = moment_errors(tmp_path, *words)
    wanted = propagated(voxels[:9], voxels[:9] > 0, 0.1, np.eye(9), 2)
    np.testing.assert_allclose(errors, wanted, rtol=1e-5)
    assert any("taken as independent" in warning for warning in reply["warnings"])


def test_the_error_map_is_an_image_like_the_map(tmp_path, field):
    hdus = written_fits(tmp_path / "m.fits", "moment", field[0], "--order=1", "--errors")
    assert hdus["ERROR"].header["BUNIT"] == "km/s"
    assert WCS(hdus["ERROR"].header).wcs.compare(WCS(hdus[0].header).wcs, cmp=1)


def test_a_streamed_cube_is_read_once_and_the_noise_is_sampled(tmp_path):
    voxels = gaussian_noise(600, 500, 12)
    flags = SERVICES["streamed"][0]
    cube = save(tmp_path / "c.fits", voxels, **NO_BEAM)
    reply, errors = moment_errors(tmp_path, cube, *flags)
    np.testing.assert_allclose(errors, CHANNEL_KM_S * np.sqrt(12), rtol=0.01)
    assert reply["bytes_read"] < 1.1 * voxels.nbytes
    reply = answer("spectrum", cube, "--circle=300,200,9", "--errors", *flags)
    assert reply["bytes_read"] < 0.1 * voxels.nbytes


def beam_matrix(x, y, major, minor, angle_deg):
    """The correlation of each pair of pixels. East is toward -x, and the axes are in pixels."""
    east, north, angle = x - x[:, None], y[:, None] - y, np.radians(angle_deg)
    along = east * np.sin(angle) + north * np.cos(angle)
    across = east * np.cos(angle) - north * np.sin(angle)
    return bell(np.hypot(along / major, across / minor), 0, 1 / FWHM)


def check_aperture(reply, used, sigmas, beams):
    """Sums the covariance of every pair of voxels. The cut tail of the beam loses 0.03%."""
    y, x = np.nonzero(used.any(axis=0))
    deviations = np.where(used, sigmas, 0)[:, y, x]
    blurred = np.array(
        [beam_matrix(x, y, *beam) @ row for beam, row in zip(beams, deviations, strict=True)]
    )
    pairs = np.triu(blurred @ deviations.T) + np.triu(blurred @ deviations.T, 1).T
    counts = np.where(used.any(axis=(1, 2)), used.sum(axis=(1, 2)), np.nan)
    per_beam = np.array([FWHM**2 / (2 * np.pi * major * minor) for major, minor, _ in beams])
    sums = np.sqrt(np.diag(pairs))
    np.testing.assert_allclose(floats(reply["errors"]), sums / counts, rtol=3e-4)
    np.testing.assert_allclose(
        floats(reply["flux_jy_errors"]), sums * per_beam + 0 * counts, rtol=3e-4
    )
    variance = per_beam @ (pairs * channel_matrix(reply, len(used))) @ per_beam
    assert reply["flux_jy_kms_error"] == pytest.approx(CHANNEL_KM_S * np.sqrt(variance), rel=3e-4)


@on_each_service
def test_a_masks_errors_count_its_own_pixels(field, flags, env):
    cube, mask, voxels, sigmas, used = field
    reply = answer("spectrum", cube, "--mask", mask, "--errors", "--variance=1", *flags, env=env)
    assert len(reply["channel_correlation"]) == 4
    check_aperture(reply, used & np.isfinite(voxels), sigmas, [(4, 3, 30)] * 70)


@on_each_service
def test_a_circle_has_each_channels_own_beam(tmp_path, flags, env):
    voxels = noise(40, 36, 44, HANNING)
    voxels[9, 17:, :] = voxels[30] = np.nan
    majors = np.repeat([3, 4.5, 3.5, 6], 11)
    cube = with_beams(save(tmp_path / "c.fits", voxels), majors * 7.2, 18)
    reply = answer("spectrum", cube, "--circle=19,17,7.5", "--errors", "--sigma=3", *flags, env=env)
    _, y, x = np.indices(voxels.shape)
    used = (np.hypot(x - 19, y - 17) < 7.5) & np.isfinite(voxels)
    check_aperture(reply, used, 3, [(major, 2.5, 0) for major in majors])


def test_a_flux_error_has_each_pixels_solid_angle(tmp_path):
    cards = {"CTYPE1": "RA---CAR", "CTYPE2": "DEC--CAR", "CRVAL2": 0, "CDELT2": 2, "CRPIX2": 1}
    cube = save(tmp_path / "c.fits", noise(9, 40, 3), **NO_BEAM | cards | {"BUNIT": "Jy/sr"})
    reply = answer("spectrum", cube, "--box=:,:,:", "--errors", "--sigma=1")
    steradians = np.radians(0.002) * np.radians(2) * np.cos(np.radians(2 * np.arange(40)))
    wanted = np.sqrt(9 * np.sum(steradians**2))
    np.testing.assert_allclose(reply["flux_jy_errors"], wanted, rtol=1e-3)
    np.testing.assert_allclose(reply["errors"], 1 / np.sqrt(360), rtol=1e-6)
    assert any("taken as independent" in warning for warning in reply["warnings"])


def test_aperture_errors_match_the_scatter(tmp_path):
    voxels = noise(144, 144, 256, HANNING, beam=3)
    cube = save(tmp_path / "c.fits", voxels, **ROUND_BEAM)
    reply = answer("spectrum", cube, "--box=5:14,7:13,100:108", "--errors", "--clients=3")
    sums = voxels.reshape(32, 8, 24, 6, 16, 9).sum(axis=(3, 5))
    janskys = sums * FWHM**2 / (2 * np.pi * 9)
    assert np.mean(reply["errors"]) == pytest.approx(sums.std() / 54, rel=0.03)
    assert np.mean(reply["flux_jy_errors"]) == pytest.approx(janskys.std(), rel=0.03)
    wanted = CHANNEL_KM_S * janskys.sum(axis=1).std()
    assert reply["flux_jy_kms_error"] == pytest.approx(wanted, rel=0.03)
    assert reply["warnings"] == []


@pytest.mark.parametrize(("beam", "verdict"), [(0, "too large"), (6, "too small")])
def test_noise_that_is_unlike_the_beam_gives_a_warning(tmp_path, beam, verdict):
    cube = save(tmp_path / "c.fits", noise(90, 80, 20, beam=beam), **ROUND_BEAM)
    reply = answer("spectrum", cube, "--circle=40,40,9", "--errors")
    assert any(verdict in warning for warning in reply["warnings"])


Z, Y, X = np.indices((64, 90, 100))
RANDOM = np.random.default_rng(5).random((3, 90, 100))
SKIES = {
    "empty": 0,
    "half the sky": 40 * (X < 45) * bell(Z, 30, 8),
    "extended": 20 * bell(X, 50, 25) * bell(Y, 45, 25) * bell(Z, 30, 8),
    "rotating": 15 * bell(X, 50, 33) * bell(Y, 45, 30) * bell(Z, 12 + 0.4 * X, 2.5),
    "a line in each pixel": (10 + 30 * RANDOM[0]) * bell(Z, 6 + 52 * RANDOM[1], 2),
    "bright continuum": 50 * RANDOM[2] * (1 + Z / 100),
    "faint continuum": 0.6 * RANDOM[2],
    "blanks": np.where(gaussian_noise(100, 90, 64) > 1, np.nan, 0),
}


@pytest.mark.parametrize("window", [(1,), HANNING, (1,) * 5], ids=["white", "hanning", "boxcar"])
@pytest.mark.parametrize("sky", SKIES)
def test_the_noise_is_measured_through_whatever_is_on_the_sky(tmp_path, sky, window):
    sigmas = 1 + np.arange(64) / 100
    voxels = sigmas[:, None, None] * noise(100, 90, 64, window, beam=2) + SKIES[sky]
    cube = save(tmp_path / "c.fits", voxels, BMAJ=0.004, BMIN=0.004)
    reply = answer("spectrum", cube, "--box=40:41,44:45,:", "--errors")
    ratios = floats(reply["errors"]) / sigmas
    assert np.nanmedian(ratios) == pytest.approx(1, abs=0.02)
    assert np.nanmax(abs(ratios - 1)) < 0.1
    np.testing.assert_allclose(reply["channel_correlation"], correlation_of(window), atol=0.03)


def test_rounding_does_not_make_smooth_noise_look_like_emission(tmp_path):
    voxels = np.round(1.5 * noise(100, 90, 64, (1,) * 5, beam=4))
    cube = save(tmp_path / "c.fits", voxels, BMAJ=0.008, BMIN=0.008)
    errors = answer("spectrum", cube, "--at=5,5", "--errors")["errors"]
    assert np.median(errors) == pytest.approx(voxels.std(), rel=0.02)


def test_uneven_noise_gives_a_warning_and_its_true_correlation(tmp_path):
    voxels = np.where(X < 30, 1, 3) * noise(100, 90, 64, HANNING)
    reply, _ = moment_errors(tmp_path, save(tmp_path / "c.fits", voxels, **NO_BEAM))
    np.testing.assert_allclose(reply["channel_correlation"], correlation_of(HANNING), atol=0.02)
    assert any("differs over the sky" in warning for warning in reply["warnings"])


def test_an_earlier_baseline_does_not_shrink_the_errors(tmp_path):
    voxels = noise(100, 90, 40, HANNING)
    reply, _ = moment_errors(tmp_path, save(tmp_path / "c.fits", voxels - voxels.mean(axis=0)))
    np.testing.assert_allclose(reply["channel_correlation"], correlation_of(HANNING), atol=0.02)


def test_padding_and_flagged_channels_are_not_noise(tmp_path):
    voxels = 1e-20 * noise(100, 90, 30)
    voxels[:, :, :60] = voxels[4] = 0
    voxels[9] = np.nan
    cube = save(tmp_path / "c.fits", voxels, **NO_BEAM)
    reply = answer("spectrum", cube, "--at=80,5", "--errors")
    wanted = np.where(np.isin(np.arange(30), [4, 9]), np.nan, 1e-20)
    np.testing.assert_allclose(floats(reply["errors"]), wanted, rtol=0.05)
    assert any("one value only" in warning for warning in reply["warnings"])
    _, errors = moment_errors(tmp_path, cube)
    np.testing.assert_allclose(errors, 1e-20 * CHANNEL_KM_S * np.sqrt(28), rtol=0.01)


def test_the_measured_noise_depends_on_neither_the_clients_nor_the_box(tmp_path):
    cube = save(tmp_path / "c.fits", noise(130, 140, 300, HANNING), **NO_BEAM)
    whole = answer("spectrum", cube, "--at=3,4", "--errors", "--clients=1")["errors"]
    part = answer("spectrum", cube, "--at=99,8", "--box=90:,:9,95:205", "--errors", "--clients=7")
    assert part["errors"] == whole[95:205]


def test_an_unknown_variance_gives_a_blank_error(tmp_path):
    variance = np.ones((6, 20, 20))
    variance[2, 3, 4], variance[3, 3, 5] = np.nan, -1
    cube = save(tmp_path / "c.fits", noise(20, 20, 6), variance)
    reply, errors = moment_errors(tmp_path, cube, "--variance=STAT")
    assert np.argwhere(np.isnan(errors)).tolist() == [[3, 4], [3, 5]]
    assert any("in 2 pixels the error is blank" in warning for warning in reply["warnings"])
    words = ("spectrum", cube, "--circle=4,4,2", "--errors", "--variance=STAT")
    reply = answer(*words)
    assert np.flatnonzero(np.isnan(floats(reply["errors"]))).tolist() == [2, 3]
    assert reply["flux_jy_kms_error"] is None
    assert "FLUXERR" not in written_fits(tmp_path / "s.fits", *words)["SPECTRUM"].header


def test_every_output_of_a_spectrum_has_the_errors(tmp_path, field):
    words = ("spectrum", field[0], "--circle=9,9,4", "--errors")
    reply = answer(*words)
    hdus = written_fits(tmp_path / "s.fits", *words)
    np.testing.assert_allclose(hdus["ERROR"].data, reply["errors"], rtol=1e-7)
    assert hdus["SPECTRUM"].data["flux_error"].tolist() == reply["flux_jy_errors"]
    assert hdus["SPECTRUM"].header["FLUXERR"] == pytest.approx(reply["flux_jy_kms_error"])
    answer(*words, "-o", tmp_path / "s.csv")
    rows = list(csv.DictReader((tmp_path / "s.csv").read_text().splitlines()))
    assert [float(row["error_Jy_beam"]) for row in rows] == reply["errors"]
    assert [float(row["flux_error_Jy"]) for row in rows] == reply["flux_jy_errors"]
    printed = run(*words).stdout
    assert f"{reply['errors'][0]:.7g}" in printed
    assert f"{reply['flux_jy_kms_error']:.7g} Jy km/s" in printed


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        ("moment --sigma=1", 2, "--errors"),
        ("moment --errors --sigma=0", 2, "more than 0"),
        ("moment --errors --sigma=1 --variance=STAT", 2, "not both"),
        ("moment --errors --order=peak", 2, "--order 0, 1 and 2"),
        ("moment --errors --order=peak-at", 2, "--order 0, 1 and 2"),
        ("moment --errors --variance=NONE", 1, "--variance"),
        ("moment --errors --variance=0", 1, "the cube itself"),
        ("moment --errors --variance=STAT", 1, "3 x 2 x 4"),
        ("moment --errors", 1, "give --sigma"),
        ("spectrum --errors --sigma=1 --from=0,0,0 --to=1,1,1", 2, "along a line"),
    ],
)
def test_what_cannot_be_honoured_is_refused(tmp_path, words, status, cause):
    cube = save(tmp_path / "c.fits", noise(3, 2, 5), np.ones((4, 2, 3)))
    command, *flags = words.split()
    assert cause in error(status, command, cube, *flags, "-o", tmp_path / "o.fits")
    assert not (tmp_path / "o.fits").exists()


@on_each_service
def test_peak_at_is_the_first_greatest_voxel_that_counts(tmp_path, flags, env):
    voxels = with_blanks(np.round(2 * gaussian_noise(70, 11, 90)))
    mask = gaussian_noise(70, 11, 90, seed=2) > 0
    words = ("--mask", write(tmp_path / "m.fits", mask.astype(np.uint8)), "--box=2:,:,7:")
    words = (save(tmp_path / "c.fits", voxels), "--order=peak-at", "--above=3", *words, *flags)
    hdus = written_fits(tmp_path / "o.fits", "moment", *words, env=env)
    counted = np.where(mask & (voxels > 3), voxels, 0)[7:, :, 2:]
    wanted = np.where(counted.any(axis=0), velocities(90)[7 + counted.argmax(axis=0)], np.nan)
    np.testing.assert_allclose(hdus[0].data, wanted, rtol=1e-7)
    assert hdus[0].header["BUNIT"] == "km/s"


def test_stats_gives_the_sum(tmp_path):
    voxels = with_blanks(gaussian_noise(13, 11, 5))
    voxels[2] = np.nan
    reply = answer("stats", save(tmp_path / "c.fits", voxels), "--per-channel", "--clients=3")
    sums = np.nansum(voxels.astype(float), axis=(1, 2))
    np.testing.assert_allclose([one["sum"] for one in reply["channels"]], sums, atol=1e-10)
    assert reply["sum"] == pytest.approx(sums.sum(), abs=1e-10)
