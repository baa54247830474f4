"""PV diagrams along slits and polylines, against astropy's geometry and SciPy's interpolation."""

import astropy.units as u
import numpy as np
import pytest
from astropy.io import fits
from astropy.wcs import WCS
from cubes import gaussian_noise, header, write
from programs import ON_EMULATED_GPU, answer, error, run, written_fits
from scipy.ndimage import map_coordinates

Y, X = np.indices((50, 60))
NOISE = gaussian_noise(60, 50, 1)[0]
FIELDS = {
    "plain": header(),
    "turned": header(PC1_1=0.8, PC1_2=-0.6, PC2_1=0.6, PC2_2=0.8),
    "oblong_and_mirrored": header(CDELT1=0.0035),
    "wide_and_polar": header(CDELT1=-1.0, CDELT2=1.0, CRVAL2=65.0),
}


def ramps(folder, cards):
    """Channels of x, of y and of noise, so that a diagram shows where it was sampled."""
    return write(folder / "c.fits", np.array([X, Y, NOISE], dtype=np.float32), cards)


def diagram(cube, *words, **options):
    hdu = written_fits(cube.parent / "pv.fits", "pv", cube, *words, **options)[0]
    steps = np.arange(hdu.header["NAXIS1"]) + 1 - hdu.header["CRPIX1"]
    return *hdu.data.astype(float), hdu.header["CRVAL1"] + steps * hdu.header["CDELT1"]


@pytest.mark.parametrize("frame", ["icrs", "galactic"])
@pytest.mark.parametrize("field", FIELDS)
def test_a_slit_is_a_great_circle(tmp_path, field, frame):
    sky, length = WCS(FIELDS[field]).celestial, 30 * FIELDS[field]["CDELT2"]
    slit = ("--center", "28,24.5", "--angle=-110", "--length", f"{length}deg")
    cube = ramps(tmp_path, FIELDS[field])
    x, y, values, offsets = diagram(cube, *slit, "--sky-frame", frame, "--clients", 3)
    centre = sky.pixel_to_world(28, 24.5).transform_to(frame)
    wanted = sky.world_to_pixel(centre.directional_offset_by(250 * u.deg, offsets * u.deg))
    np.testing.assert_allclose([x, y], wanted, atol=1e-3)
    np.testing.assert_allclose(offsets[[0, len(x) // 2, -1]] / length, [-0.5, 0, 0.5], atol=1e-5)
    np.testing.assert_allclose(values, map_coordinates(NOISE, [y, x], order=1), atol=1e-4)
    assert np.hypot(np.diff(x), np.diff(y)).max() < 1.001


@pytest.mark.parametrize("cards", [header(), fits.Header()], ids=["sky", "bare"])
def test_a_slit_in_pixels_may_leave_the_cube(tmp_path, cards):
    words = (ramps(tmp_path, cards), "--center", "6,3", "--angle", "90deg", "--length", 20)
    x, y, _, _ = diagram(*words)
    np.testing.assert_allclose(x, [*range(16, -1, -1), *[np.nan] * 4], atol=1e-3)
    np.testing.assert_allclose(y[:17], 3, atol=1e-3)
    assert "4 of the path's 21 samples" in run("pv", *words, "-o", tmp_path / "o.fits").stderr


def test_a_line_is_the_path_between_its_ends(tmp_path):
    cube = ramps(tmp_path, FIELDS["turned"])
    a, b = WCS(FIELDS["turned"]).celestial.pixel_to_world([4, 50], [6, 31]).galactic
    wanted = diagram(cube, "--from", "4,6", "--to", "50,31", "--width", 3)
    for text in (
        "image; point(1,1); line(5,7,51,32) # line=0 0",
        "image\n# segment(5,7,51,32) color=red",
        "line [[4pix, 6pix], [50pix, 31pix]] coord=ICRS",
        f"galactic; line({a.l.deg},{a.b.deg},{b.l.deg},{b.b.deg})",
    ):
        np.testing.assert_allclose(diagram(cube, "--region", text, "--width", 3), wanted, atol=0.01)


@pytest.mark.parametrize("env", [None, ON_EMULATED_GPU], ids=["cpu", "emulated"])
def test_a_polyline_is_sampled_evenly_on_the_sky(tmp_path, env):
    # A pixel is 0.004 degrees wide and 0.002 high, so each leg is 0.08 degrees long.
    cube = ramps(tmp_path, header(CDELT1=-0.004))
    text = "polyline [[5pix, 5pix], [25pix, 5pix], [25pix, 5pix], [25pix, 45pix]]"
    words = ("--region", text, "--width", "0.012deg", "--clients", 3)
    x, y, values, offsets = diagram(cube, *words, env=env)
    np.testing.assert_allclose(offsets, np.arange(81) * 0.002, atol=1e-6)
    np.testing.assert_allclose(x, np.minimum(5 + offsets / 0.004, 25), atol=1e-3)
    np.testing.assert_allclose(y, np.maximum(5, offsets / 0.002 - 35), atol=1e-3)
    across = np.linspace(-2.5, 2.5, 6)
    first = [map_coordinates(NOISE, [y[:40] + step, x[:40]], order=1) for step in across]
    second = [map_coordinates(NOISE, [y[41:], x[41:] + step / 2], order=1) for step in across]
    np.testing.assert_allclose(values[:40], np.mean(first, axis=0), atol=1e-3)
    np.testing.assert_allclose(values[41:], np.mean(second, axis=0), atol=1e-3)
    result = answer("pv", cube, *words, "-o", tmp_path / "o.fits")
    assert (result["length_pixels"], result["length_arcsec"]) == pytest.approx((60, 576), rel=1e-5)


@pytest.mark.parametrize(
    ("status", "words", "cause"),
    [
        (2, "", "--from is needed"),
        (2, "--from 1,1", "--to is needed"),
        (2, "--center 9,9 --angle 3", "together"),
        (2, "--from 1,1 --to 5,5 --region line(1,1,5,5)", "only one of"),
        (2, "--center 9,9 --angle 3km/s --length 5", "must be an angle"),
        (2, "--center 9,9 --angle 3 --length 0", "--length must be"),
        (1, "--center 99,9 --angle 3 --length 5", "is outside"),
        (1, "--center 9,9 --angle 3 --length 200deg", "leaves the projection"),
        (1, "--region circle(9,9,3)", "no line or polyline"),
        (1, "--region line(1,1,5,5);line(2,2,7,7)", "column 15: this is a second line"),
        (1, "--region line(5,5,5,5)", "no length"),
        (1, "--region line(100,1,200,5)", "no sample of the path"),
    ],
)
def test_refusals(tmp_path, status, words, cause):
    cube = ramps(tmp_path, header())
    assert cause in error(status, "pv", cube, *words.split(), "-o", tmp_path / "o.fits")
