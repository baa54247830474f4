"""smooth --to-beam and --hanning, against Gaussians in closed form and against SciPy."""

import re

import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import gaussian_noise, header, with_beams, with_blanks, write
from programs import SERVICES, answer, error, made_on, written_fits
from scipy.ndimage import convolve1d
from scipy.optimize import minimize
from scipy.signal import fftconvolve

PIXEL = 7.2


def covariance(major, minor, angle):
    """Of a beam in arcsec, as FWHMs in pixels, with east to the left."""
    sin, cos = np.sin(np.radians(angle)), np.cos(np.radians(angle))
    axes = np.array([[-sin * major, cos * minor], [cos * major, sin * minor]]) / PIXEL
    return axes @ axes.T


def blob(shape, reach, centre=(0, 0)):
    offsets = np.indices((2 * reach + 1,) * 2)[::-1] - reach - np.reshape(centre, (2, 1, 1))
    return 0.5 ** (4 * np.einsum("iyx,ij,jyx->yx", offsets, np.linalg.inv(shape), offsets))


def write_with_beams(path, voxels, beams):
    write(path, voxels.astype(np.float32))
    names = ("BMAJ", "BMIN", "BPA", "CHAN", "POL")
    values = [*np.transpose(beams), np.arange(len(beams)), np.zeros(len(beams))]
    table = [
        fits.Column(name, "D", array=column) for name, column in zip(names, values, strict=True)
    ]
    with fits.open(path, mode="append") as hdus:
        hdus.append(fits.BinTableHDU.from_columns(table, name="BEAMS"))
    return path


def beam_of(shape):
    (small, large), vectors = np.linalg.eigh(shape)
    angle = np.degrees(np.arctan2(-vectors[0, 1], vectors[1, 1]))
    return PIXEL * np.sqrt(large), PIXEL * np.sqrt(small), angle


@pytest.mark.parametrize(("width", "tolerance"), [(4, 3e-3), (9, 1e-3), (40, 3e-4)])
def test_kernels_of_every_shape_give_the_beam(tmp_path, width, tolerance):
    """They range from lines far thinner than a pixel to ones that nearly fill the new beam."""
    rng = np.random.default_rng(width)
    target = covariance(1.2 * width * PIXEL, width * PIXEL, 20)
    longest = np.sqrt(width**2 - 9) * PIXEL
    majors = longest * rng.uniform(0.03, 1, 80)
    minors = majors * rng.uniform(-0.3, 1, 80).clip(0)
    kernels = map(covariance, majors, minors, rng.uniform(0, 180, 80))
    shapes = [target - kernel for kernel in kernels]
    reach = 3 * width + 6
    voxels = np.array([blob(shape, reach, (0.3, -0.4)) for shape in shapes])
    cube = write_with_beams(tmp_path / "c.fits", voxels, [*map(beam_of, shapes)])
    beam = "{}arcsec,{}arcsec,{}deg".format(*beam_of(target))
    got = written_fits(tmp_path / "o.fits", "smooth", cube, "--to-beam", beam)[0].data
    assert abs(got - blob(target, reach, (0.3, -0.4))).max() < tolerance
    fluxes = got.sum(axis=(1, 2)) / np.sqrt(np.linalg.det(target)) * 4 * np.log(2) / np.pi
    np.testing.assert_allclose(fluxes, 1, rtol=1e-4)


@pytest.mark.parametrize("kind", SERVICES)
def test_blanks_and_edges_are_made_up_for_by_weights(tmp_path, kind):
    voxels = gaussian_noise(150, 130, 12)
    voxels[:, 40:70, :30] = voxels[3] = np.nan
    voxels[8:] = with_blanks(voxels[8:])
    cube = write(tmp_path / "c.fits", voxels)
    words = ("--to-beam=90arcsec,60arcsec,-40deg", "--box=2:,:125,1:")
    hdus = made_on(kind, tmp_path / "o.fits", "smooth", cube, *words)
    kernel = blob(covariance(90, 60, -40) - covariance(28.8, 21.6, 30), 40)[None]
    part = voxels[1:, :125, 2:].astype(float)
    sums, weights = (
        fftconvolve(one, kernel, "same", axes=(1, 2))
        for one in (np.nan_to_num(part), 1.0 * np.isfinite(part))
    )
    wanted = 90 * 60 / (28.8 * 21.6) * sums / np.where(np.isfinite(part), weights, np.nan)
    np.testing.assert_allclose(hdus[0].data, wanted, atol=5e-4)
    found = [hdus[0].header[key] for key in ("BMAJ", "BMIN", "BPA")]
    np.testing.assert_allclose(found, [90 / 3600, 60 / 3600, -40])


def test_a_cutout_far_from_its_reference_point_gets_the_beam_on_the_sky(tmp_path):
    sky = {"CTYPE1": "RA---CAR", "CTYPE2": "DEC--CAR", "CRVAL2": 0.0, "CRPIX2": -29960.0}
    cards = header("ra", "dec", **sky, BMIN=0.008)
    pixels = WCS(cards).pixel_to_world(*np.indices((81, 81))[::-1])
    apart = pixels.separation(pixels[40, 40]).arcsec
    cube = write(tmp_path / "c.fits", np.float32(0.5 ** (2 * apart / 28.8) ** 2), cards)
    got = written_fits(tmp_path / "o.fits", "smooth", cube, "--to-beam=60arcsec")[0].data
    np.testing.assert_allclose(got, 0.5 ** (2 * apart / 60) ** 2, atol=1e-3)
    cards.update(CDELT1=-0.2, CDELT2=0.2, CRPIX2=-200.0, BMAJ=0.8, BMIN=0.8)
    words = (write(cube, got, cards), "--to-beam=2deg", "-o", tmp_path / "o.fits", "--overwrite")
    assert "change shape" in answer("smooth", *words)["warnings"][0]


def test_a_thin_kernel_stays_bounded_among_blanks(tmp_path):
    voxels = gaussian_noise(200, 200, 6).clip(-1, 1)
    voxels[
        np.random.default_rng(1).random(voxels.shape) < np.linspace(0.3, 0.95, 6)[:, None, None]
    ] = np.nan
    cube = write(tmp_path / "c.fits", voxels, header(BUNIT="K"))
    got = written_fits(tmp_path / "o.fits", "smooth", cube, "--to-beam=40arcsec,21.6arcsec,30deg")
    assert np.array_equal(np.isnan(got[0].data), np.isnan(voxels))
    assert np.nanmax(abs(got[0].data)) < 3


def test_the_common_beam_is_the_least_and_a_refusal_names_it(tmp_path):
    rng = np.random.default_rng(3)
    beams = np.transpose([rng.uniform(40, 50, 30), rng.uniform(22, 30, 30), rng.uniform(0, 70, 30)])
    shapes = np.array([covariance(*beam) for beam in beams])

    def shape_of(numbers):
        return np.array([[numbers[0], numbers[1]], [numbers[1], numbers[2]]])

    room = {
        "type": "ineq",
        "fun": lambda numbers: np.linalg.eigvalsh(shape_of(numbers) - shapes)[:, 0],
    }
    least = minimize(
        lambda numbers: np.linalg.det(shape_of(numbers)) / 1000,
        [60, 0, 60],
        constraints=room,
        tol=1e-10,
    )
    cube = write_with_beams(tmp_path / "c.fits", gaussian_noise(9, 8, 30), beams)
    output = ("-o", tmp_path / "o.fits", "--overwrite")
    found = answer("smooth", cube, "--to-beam=common", *output)["beam"]
    np.testing.assert_allclose(covariance(*found.values()), shape_of(least.x), atol=0.01)
    message = error(1, "smooth", cube, "--to-beam=45arcsec", *output)
    for named in re.search(r"would do is (\S+), or if it is round, (\S+)", message).groups():
        assert (
            answer("smooth", cube, "--to-beam", named, *output)["beam"]["major"]
            < 1.01 * found["major"]
        )


def test_a_channel_without_a_beam_becomes_blank(tmp_path):
    voxels = gaussian_noise(19, 18, 3)
    cube = with_beams(write(tmp_path / "c.fits", voxels), [40, np.nan, 30], 20)
    result = answer("smooth", cube, "--to-beam=common", "-o", tmp_path / "o.fits")
    assert any("1 of the channels" in warning for warning in result["warnings"])
    got = fits.getdata(tmp_path / "o.fits")
    np.testing.assert_array_equal(got[0], voxels[0])
    assert np.isnan(got).all(axis=(1, 2)).tolist() == [False, True, False]


@pytest.mark.parametrize("kind", SERVICES)
def test_hanning(tmp_path, kind):
    voxels = with_blanks(gaussian_noise(40, 30, 90))
    got = made_on(
        kind, tmp_path / "o.fits", "smooth", write(tmp_path / "c.fits", voxels), "--hanning"
    )
    sums, weights = (
        convolve1d(one, [1, 2, 1], axis=0, mode="constant")
        for one in (np.nan_to_num(voxels), 1.0 * np.isfinite(voxels))
    )
    np.testing.assert_allclose(
        got[0].data, sums / np.where(np.isfinite(voxels), weights, np.nan), atol=1e-6
    )


@pytest.mark.parametrize(
    ("words", "status", "cause"),
    [
        (["--to-beam=40"], 2, "30arcsec"),
        (["--to-beam=30arcsec,40arcsec,0deg"], 2, "no larger"),
        (["--to-beam=2deg"], 1, "regrid --bin"),
        (["--to-beam=40arcsec", "--hanning"], 2, "no other width"),
        (["--hanning", "--width-z=3"], 2, "one of them"),
    ],
)
def test_a_bad_request_is_refused(tmp_path, words, status, cause):
    cube = write(tmp_path / "c.fits", gaussian_noise(9, 8, 3))
    assert cause in error(status, "smooth", cube, *words, "-o", tmp_path / "o.fits")
