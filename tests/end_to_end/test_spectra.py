"""spectrum, slice and pv, against NumPy, SciPy and astropy."""

import numpy as np
import pytest
from astropy import units as u
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS
from cubes import REST_HZ, gaussian_noise, header, with_beams, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, run, written_fits
from scipy.ndimage import map_coordinates

VOXELS = gaussian_noise(33, 27, 21)
HERTZ = 1.4e9 + 5e4 * (np.arange(21) - 1)
PIXELS_PER_BEAM = np.pi * 4 * 3 / (4 * np.log(2))
KM_S_PER_CHANNEL = 299792.458 * 5e4 / REST_HZ
Y, X = np.mgrid[:27, :33]
SERVICES = [(1, {}), (7, {}), (3, ON_EMULATED_GPU)]


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


def floats(values):
    return np.array(values, dtype=float)


def sky(cube, x, y):
    ra, dec = WCS(fits.getheader(cube)).celestial.wcs_pix2world(x, y, 0)
    return f"{ra}deg,{dec}deg"


@pytest.mark.parametrize(
    ("name", "unit", "equivalency"),
    [
        ("freq", "Hz", []),
        ("wave", "m", u.spectral()),
        ("vrad", "m/s", u.doppler_radio(REST_HZ * u.Hz)),
        ("vopt", "m/s", u.doppler_optical(REST_HZ * u.Hz)),
    ],
)
def test_conversions_agree_in_json_and_fits(tmp_path, cube, name, unit, equivalency):
    wanted = (HERTZ * u.Hz).to_value(unit, equivalency)[4:]
    words = ("spectrum", cube, "--at", "8.4,19.6", "--spectral", name, "--box", ":,:,4:")
    got = answer(*words)
    assert got["values"] == list(VOXELS[4:, 20, 8])
    assert (got["spectral_type"], got["specsys"]) == (name.upper(), "LSRK")
    assert got["spectral"] == pytest.approx(wanted, rel=1e-11)
    hdus = written_fits(tmp_path / "s.fits", *words)
    assert np.array_equal(hdus[0].data, VOXELS[4:, 20, 8])
    assert WCS(hdus[0].header).wcs_pix2world(np.arange(17), 0)[0] == pytest.approx(wanted, 1e-9)
    assert hdus["SPECTRUM"].data[name] == pytest.approx(wanted, rel=1e-11)


@pytest.mark.parametrize(("clients", "env"), SERVICES)
def test_aperture_with_blanks(tmp_path, clients, env):
    voxels = with_blanks(VOXELS).astype(float)
    voxels[5] = np.nan
    cube = write(tmp_path / "c.fits", voxels)
    inside = voxels[:, np.hypot(X - 15, Y - 12) <= 5]
    for circle in ("15,12,5", sky(cube, 15, 12) + ",36arcsec"):
        got = answer("spectrum", cube, f"--circle={circle}", "--clients", clients, env=env)
        assert got["count"] == list(np.isfinite(inside).sum(axis=1))
        assert got["sum"] == pytest.approx(np.nansum(inside, axis=1), abs=1e-12)
        assert got["values"][5] is None
        assert got["values"][6] == pytest.approx(np.nanmean(inside[6]))
        flux = np.nansum(inside, axis=1) / PIXELS_PER_BEAM
        assert got["flux_jy"] == pytest.approx(flux)
        assert got["flux_jy_kms"] == pytest.approx(flux.sum() * KM_S_PER_CHANNEL)


def test_an_angular_circle_is_round_on_the_sky(tmp_path):
    cards = header(CDELT2=0.001, PC1_1=0.8, PC1_2=0.3, PC2_1=-1.2, PC2_2=0.8)
    cube = write(tmp_path / "c.fits", VOXELS, cards)
    wcs = WCS(cards).celestial
    inside = wcs.pixel_to_world(X, Y).separation(wcs.pixel_to_world(15.3, 12)) <= 27 * u.arcsec
    got = answer("spectrum", cube, "--circle", "15.3,12,27arcsec")
    assert got["sum"] == pytest.approx(VOXELS[:, inside].astype(float).sum(axis=1))


@pytest.mark.parametrize(
    ("unit", "janskys"),
    [
        ("JY/BEAM", 1 / PIXELS_PER_BEAM),
        ("beam-1 Jy", 1 / PIXELS_PER_BEAM),
        ("mJy/beam", 1e-3 / PIXELS_PER_BEAM),
        ("Jy/pixel", 1),
        ("count", None),
        ("Jy/beam.km/s", None),
    ],
)
def test_flux_follows_the_unit(tmp_path, unit, janskys):
    cube = write(tmp_path / "c.fits", VOXELS, header(BUNIT=unit))
    got = answer("spectrum", cube, "--circle", "9,9,3")
    assert got.get("flux_jy") == (janskys and pytest.approx(janskys * floats(got["sum"])))


def test_flux_takes_each_channels_beam(tmp_path):
    majors = np.linspace(30, 50, 21)
    majors[3] = np.nan
    cube = with_beams(write(tmp_path / "c.fits", VOXELS), majors, 21.6)
    got = answer("spectrum", cube, "--circle", "15,12,6", "--box", ":,:,2:")
    wanted = floats(got["sum"]) * 7.2**2 / (np.pi * majors[2:] * 21.6 / (4 * np.log(2)))
    np.testing.assert_allclose(floats(got["flux_jy"]), wanted, rtol=1e-6)
    assert got["flux_jy_kms"] == pytest.approx(np.nansum(wanted) * KM_S_PER_CHANNEL, rel=1e-6)
    assert "left out of the integrated flux" in " ".join(got["warnings"])


def test_csv_and_text_name_the_convention_and_frame(tmp_path, cube):
    words = ("spectrum", cube, "--circle", "9,9,3", "--spectral", "vopt")
    got = answer(*words, "-o", tmp_path / "s.csv")
    table = Table.read(tmp_path / "s.csv")
    assert list(table["vopt_LSRK_m_s"]) == got["spectral"]
    assert list(table["value_Jy_beam"]) == got["values"]
    assert list(table["flux_Jy"]) == got["flux_jy"]
    text = run(*words).stdout
    assert "vopt [km/s]" in text
    assert "optical velocity, LSRK" in text


@pytest.mark.parametrize(("clients", "env"), SERVICES)
def test_a_line_is_trilinear(cube, clients, env):
    points = np.linspace([32.5, -0.5, 3.25], [0.2, 26, 20], 91)
    ends = ("--from=32.5,-0.5,3.25", "--to", "0.2,26,20", "--samples", 91)
    got = answer("spectrum", cube, *ends, "--clients", clients, env=env)
    np.testing.assert_allclose(got["points"], points, atol=1e-12)
    wanted = map_coordinates(VOXELS.astype(float), points.T[::-1], order=1, mode="nearest")
    assert got["values"] == pytest.approx(wanted, abs=2e-6)
    assert got["spectral"] == pytest.approx(np.interp(points[:, 2], np.arange(21), HERTZ))


def test_picking_along_an_axis_gives_the_voxels_near_to_far(cube):
    view = ("--size", "33x27", "--scale", 1, "--clients", 4)
    assert answer("spectrum", cube, "--pick", "5,9", *view)["values"] == list(VOXELS[:, 9, 5])
    behind = answer("spectrum", cube, "--pick", "5,9", "--azimuth", 180, *view)
    assert behind["values"] == list(VOXELS[::-1, 9, 27])


@pytest.mark.parametrize(("azimuth", "elevation"), [(35, 20), (250, -50), (100, 5)])
def test_a_picked_line_is_the_pixels_ray(cube, azimuth, elevation):
    view = ("--azimuth", azimuth, "--elevation", elevation, "--size", "80x60", "--scale", 2)
    points = floats(answer("spectrum", cube, "--pick", "44,27", *view, "--z-scale", 3)["points"])
    a, e = np.radians([azimuth, elevation])
    right = [np.cos(a), 0, -np.sin(a)]
    up = [np.sin(a) * np.sin(e), np.cos(e), np.cos(a) * np.sin(e)]
    stretched = (points - [16, 13, 10]) * [1, 1, 3]
    np.testing.assert_allclose(2 * stretched @ right + 39.5, 44)
    np.testing.assert_allclose(2 * stretched @ up + 29.5, 27)
    assert (np.diff(stretched @ np.cross(right, up)) > 0).all()
    step = points[1] - points[0]
    assert np.linalg.norm(step) <= 1
    for beyond in (points[0] - step, points[-1] + step):
        assert (np.abs(beyond - [16, 13, 10]) >= np.array([16.5, 13.5, 10.5]) - 1e-9).any()


@pytest.mark.parametrize(("axis", "order"), [("x", [1, 2, 0]), ("y", [0, 2, 1]), ("z", [0, 1])])
def test_a_slice_is_exact_and_in_place(tmp_path, axis, order):
    cards = header(PC1_1=0.8, PC1_2=0.6, PC2_1=-0.6, PC2_2=0.8)
    voxels = with_blanks(VOXELS)
    cube = write(tmp_path / "c.fits", voxels, cards)
    words = ("slice", cube, "--axis", axis, "--index", 11, "--box", "2:,3:,4:", "--clients", 5)
    hdu = written_fits(tmp_path / "s.fits", *words)[0]
    fixed = "xyz".index(axis)
    wanted = np.take(voxels[4:, 3:, 2:], 11 - (2 + fixed), axis=2 - fixed)
    assert np.array_equal(hdu.data, wanted, equal_nan=True)
    voxel = np.array([2, 3, 4])
    voxel[order[:2]] += [5, 6]
    voxel[fixed] = 11
    got = WCS(hdu.header).wcs_pix2world([[5, 6, 0][: len(order)]], 0)[0]
    assert got == pytest.approx(WCS(cards).wcs_pix2world([voxel], 0)[0][order], rel=1e-12)
    assert (hdu.header["BUNIT"], hdu.header["BMAJ"]) == ("Jy/beam", 0.008)
    assert "teravox slice" in "".join(hdu.header["HISTORY"])


def test_a_slice_at_a_world_coordinate(tmp_path, cube):
    out = ("-o", tmp_path / "s.fits", "--overwrite")
    assert answer("slice", cube, "--index", "1400.41MHz", *out)["index"] == 9
    ra, dec = sky(cube, 30, 22).split(",")
    assert answer("slice", cube, "--axis", "x", "--index", ra, *out)["index"] == 30
    assert answer("slice", cube, "--axis", "y", f"--index={dec}", *out)["index"] == 22


@pytest.mark.parametrize(("clients", "env"), SERVICES)
def test_pv_averages_across_its_width(tmp_path, cube, clients, env):
    ends = (f"--from={sky(cube, 4, 3)}", "--to", "28,21", "--width", "21.6arcsec")
    words = ("pv", cube, *ends, "--spectral", "vrad", "--clients", clients)
    hdu = written_fits(tmp_path / "pv.fits", *words, env=env)[0]
    lines = [np.linspace([3, 4], [21, 28], 31) + np.multiply(i, [0.8, -0.6]) for i in (-1, 0, 1)]
    wanted = [[map_coordinates(plane, line.T, order=1) for line in lines] for plane in VOXELS]
    np.testing.assert_allclose(hdu.data, np.mean(wanted, axis=1), atol=1e-5)
    offset, velocity = WCS(hdu.header).wcs_pix2world([[30, 1]], 0)[0]
    assert offset == pytest.approx(0.06, rel=1e-6)
    assert velocity == pytest.approx(299792458 * (1 - 1.4e9 / REST_HZ))


def test_a_wide_pv_at_the_edge_averages_what_is_inside(tmp_path, cube):
    words = ("pv", cube, "--from", "0,0", "--to", "32,0", "--width", 5, "--clients", 3)
    got = written_fits(tmp_path / "pv.fits", *words)[0].data
    np.testing.assert_allclose(got, VOXELS[:, :3].mean(axis=1), atol=1e-6)


@pytest.mark.parametrize(
    ("status", "words", "remedy"),
    [
        (1, "spectrum --at 33,5", "give x from 0 to 32"),
        (1, "spectrum --at 3,5 --box :,10:,:", "give y from 10 to 26"),
        (1, "spectrum --at 40deg,0deg", "is outside"),
        (1, "spectrum --from 0,0,0 --to 5,5,21", "give z from 0 to 20"),
        (1, "spectrum --circle 5.5,5.5,0.2", "radius of 1 pixel"),
        (1, "spectrum --pick 0,0", "misses the cube"),
        (1, "spectrum --pick 1000,3", "px from 0 to 999"),
        (1, "spectrum --at 3,3 --spectral vrad", "--rest-freq"),
        (2, "spectrum", "--at, --circle"),
        (2, "spectrum --at 1,1 --circle 1,1,1", "only one"),
        (2, "spectrum --from 1,1,1", "both --from and --to"),
        (2, "spectrum --circle 5,5,3km/s", "30arcsec"),
        (1, "slice --index 21 -o s.fits", "give z from 0 to 20"),
        (2, "slice --index 2.5 -o s.fits", "whole number"),
        (1, "pv --from 1,1 --to 1,1 -o s.fits", "same place"),
        (1, "pv --from 1,1 --to 5,1 --width 0 -o s.fits", "above 0"),
    ],
)
def test_refusals_say_what_would_work(tmp_path, status, words, remedy):
    cube = write(tmp_path / "c.fits", VOXELS, header(RESTFRQ=None))
    command, *options = words.split()
    assert remedy in error(status, command, cube, *options, cwd=tmp_path)
    assert [path.name for path in tmp_path.iterdir()] == ["c.fits"]


@pytest.mark.parametrize("name", ["vrad", "vopt", "wave"])
def test_a_converted_axis_is_right_with_a_cd_matrix(tmp_path, name):
    cards = header(CDELT1=None, CDELT2=None, CDELT3=None, CD1_1=-0.002, CD2_2=0.002, CD3_3=5e4)
    words = ("spectrum", write(tmp_path / "c.fits", VOXELS, cards), "--at", "5,5")
    hdus = written_fits(tmp_path / "s.fits", *words, "--spectral", name)
    got = WCS(hdus[0].header).wcs_pix2world(np.arange(21), 0)[0]
    assert got == pytest.approx(hdus["SPECTRUM"].data[name], rel=1e-9)


def test_one_sky_coordinate_is_refused_in_a_turned_cube(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, header(CROTA2=90.0))
    assert "give voxels" in error(1, "stats", cube, "--box", "0deg~0.02deg,:,:")
    plane = ("--axis", "x", "--index", "0.01deg", "-o", tmp_path / "s.fits")
    assert "give voxels" in error(1, "slice", cube, *plane)
