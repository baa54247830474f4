"""Beams, units of brightness and solid angles, against astropy's units and spherical geometry."""

import astropy.units as u
import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from cubes import REST_HZ, cloud, gaussian_noise, header, with_beams, write
from programs import ON_EMULATED_GPU, answer, error, written_fits

VOXELS = 2 + abs(gaussian_noise(13, 9, 6))
SUMS = VOXELS.sum(axis=(1, 2), dtype=float)
FREQUENCIES = (1.4e9 + 5e4 * (np.arange(6) - 1)) * u.Hz
CHANNEL_KM_S = 299792.458 * 5e4 / REST_HZ
PIXEL = (0.002 * u.deg) ** 2
MAJORS = np.linspace(30, 40, 6)
NO_BEAM = {"BMAJ": None, "BMIN": None, "BPA": None}
# Rows of 3 degrees, from latitude -84 to the pole.
ALL_SKY = {"CTYPE1": "GLON-CAR", "CTYPE2": "GLAT-CAR", "CRVAL2": 0.0, "CRPIX2": 29.0}
ALL_SKY |= {"CDELT1": -3.0, "CDELT2": 3.0, "CRPIX1": 20.0, "RADESYS": None}


def pixels_per_beam(major, minor):
    return (np.pi * major * minor * u.arcsec**2 / np.log(16) / PIXEL).to_value(u.one)


def whole(cube, *words, **options):
    return answer("spectrum", cube, "--box=:,:,:", *words, **options)


def warnings_of(result):
    return " ".join(result["warnings"])


@pytest.mark.parametrize("key", ["{}", "{:04}"])
@pytest.mark.parametrize("first", [0, 1])
def test_numbered_beams(tmp_path, first, key):
    cards = header()
    for number, major in enumerate(MAJORS, first):
        cards["BMAJ" + key.format(number)] = major / 3600
        cards["BMIN" + key.format(number)] = 20 / 3600
    flux = whole(write(tmp_path / "c.fits", VOXELS, cards))["flux_jy"]
    np.testing.assert_allclose(flux, SUMS / pixels_per_beam(MAJORS, 20), rtol=1e-9)
    cut = whole(write(tmp_path / "c.fits", VOXELS[:4], cards))
    assert "ignored" in warnings_of(cut) and "--beam" in warnings_of(cut)


@pytest.mark.parametrize("placeholder", [1.1754944e-38, 1e-6, 0, np.nan])
def test_a_flagged_channel_has_no_flux_and_is_exported_as_casa_flags_it(tmp_path, placeholder):
    majors = np.where(np.arange(6) == 2, placeholder, MAJORS)
    cube = with_beams(write(tmp_path / "c.fits", VOXELS), majors, 20)
    result = whole(cube)
    wanted = np.delete(SUMS / pixels_per_beam(MAJORS, 20), 2).sum() * CHANNEL_KM_S
    assert (result["flux_jy"][2], result["flux_jy_kms"]) == (None, pytest.approx(wanted))
    exported = written_fits(tmp_path / "o.fits", "export", cube)["BEAMS"].data["BMAJ"]
    assert exported[2] == np.finfo(np.float32).tiny


def test_a_beams_table_counts_by_the_order_of_its_channel_numbers(tmp_path):
    order = [3, 0, 5, 1, 4, 2]
    cube = with_beams(write(tmp_path / "c.fits", VOXELS), MAJORS[order], 20)
    with fits.open(cube, mode="update") as hdus:
        hdus["BEAMS"].data["CHAN"] = 40 + 2 * np.array(order)
        hdus["BEAMS"].data["POL"] = 1
    np.testing.assert_allclose(whole(cube)["flux_jy"], SUMS / pixels_per_beam(MAJORS, 20), 1e-6)


@pytest.mark.parametrize(
    ("bunit", "unit"),
    [
        ("K (Tmb)", u.K),
        ("mK", u.mK),
        ("MJY/SR", u.MJy / u.sr),
        ("uJy arcsec^-2", u.uJy / u.arcsec**2),
        ("W/m**2/Hz/sr", u.W / u.m**2 / u.Hz / u.sr),
    ],
)
def test_surface_brightness(tmp_path, bunit, unit):
    cube = write(tmp_path / "c.fits", VOXELS, header(BUNIT=bunit, **NO_BEAM))
    surface = (SUMS * unit).to(u.Jy / u.sr, u.brightness_temperature(FREQUENCIES))
    np.testing.assert_allclose(whole(cube)["flux_jy"], (surface * PIXEL).to_value(u.Jy), 1e-6)


@pytest.mark.parametrize("bunit", ["Jy/beam", "K"])
@pytest.mark.parametrize("words", [(), ("--axis-unit=m/s",), ("--axis-unit=MHz",)])
def test_a_moment_0_map_has_the_flux_of_its_cube(tmp_path, bunit, words):
    cube = write(tmp_path / "c.fits", VOXELS, header(BUNIT=bunit))
    written_fits(tmp_path / "m.fits", "moment", cube, *words)
    wanted = whole(cube)["flux_jy_kms"]
    assert whole(tmp_path / "m.fits")["flux_jy_kms"] == pytest.approx(wanted, rel=1e-5)


@pytest.mark.parametrize(
    ("cards", "remedy"),
    [
        ({"BUNIT": None}, "--unit"),
        ({"BUNIT": "Jy"}, "--unit"),
        (NO_BEAM, "--beam"),
        (
            {"BUNIT": "K", "CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 0.0, "RESTFRQ": None},
            "--rest-freq",
        ),
    ],
)
def test_a_missing_flux_is_explained(tmp_path, cards, remedy):
    result = whole(write(tmp_path / "c.fits", VOXELS, header(**cards)))
    assert "flux_jy" not in result and remedy in warnings_of(result)


def test_doubtful_units_and_beams_get_warnings(tmp_path):
    def said(**cards):
        return warnings_of(whole(write(tmp_path / "c.fits", VOXELS, header(**cards))))

    assert said() == ""
    assert "taken as mJy; --unit" in said(BUNIT="MJY/BEAM")
    assert "--beam" in said(BMAJ=30.0, BMIN=20.0)
    assert "not understood" in warnings_of(answer("info", tmp_path / "c.fits", "--unit=W.U."))


def test_overrides(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, header(BUNIT="counts", **NO_BEAM))
    flux = whole(cube, "--unit=\u00b5Jy/beam", "--beam=30\",0.25',10")["flux_jy"]
    np.testing.assert_allclose(flux, 1e-6 * SUMS / pixels_per_beam(30, 15), rtol=1e-9)
    for wrong in ("--beam=30", "--beam=10arcsec,20arcsec", "--spectral-unit=fast"):
        assert wrong.split("=")[0] in error(2, "info", cube, wrong)


@pytest.mark.parametrize("env", [None, ON_EMULATED_GPU], ids=["cpu", "emulated"])
def test_each_pixel_has_its_own_solid_angle(tmp_path, env):
    voxels = np.exp(2 * gaussian_noise(40, 59, 2))
    cube = write(tmp_path / "c.fits", voxels, header(BUNIT="Jy/sr", **ALL_SKY))
    areas = np.radians(3) ** 2 * np.cos(np.radians(3 * (np.arange(59) - 28)))[:, None]
    flux = whole(cube, "--clients=3", env=env)["flux_jy"]
    np.testing.assert_allclose(flux, (voxels * areas).sum(axis=(1, 2)), rtol=1e-6)
    words = ("convert", cube, "--to=Jy/pixel", "--box=:,:58,:", "--clients=3")
    converted = written_fits(tmp_path / "o.fits", *words, env=env)[0].data
    np.testing.assert_allclose(converted, (voxels * areas)[:, :58], rtol=1e-6)


@pytest.mark.parametrize(
    ("projection", "bunit", "power"),
    [("SIN", "Jy/beam", 0), ("SIN", "Jy/sr", -1), ("TAN", "Jy/beam", 3), ("ZEA", "Jy/sr", 0)],
)
def test_solid_angles_across_a_wide_field(tmp_path, projection, bunit, power):
    """At an angle from the axis, a pixel's solid angle goes as a power of the angle's cosine."""
    cards = {"CTYPE1": f"RA---{projection}", "CTYPE2": f"DEC--{projection}", "BUNIT": bunit}
    cards |= {"CDELT1": -0.1, "CDELT2": 0.1, "BMAJ": 0.3, "BMIN": 0.3}
    voxels = np.exp(gaussian_noise(300, 200, 1))
    y, x = np.mgrid[:200, :300]
    radius = np.radians(0.1) * np.hypot(x - 6, y - 3)
    cosine = np.sqrt(1 - radius**2) if projection == "SIN" else 1 / np.hypot(1, radius)
    scale = np.radians(0.1) ** 2 if bunit == "Jy/sr" else np.log(16) / (9 * np.pi)
    flux = whole(write(tmp_path / "c.fits", voxels, header(**cards)))["flux_jy"]
    assert flux == [pytest.approx(scale * (voxels[0] * cosine**power).sum(), rel=2e-6)]


def test_a_source_has_the_flux_of_its_mask(tmp_path):
    voxels = gaussian_noise(40, 59, 30) + 60 * cloud((40, 59, 30), (20, 48, 15), 2)
    cube = write(tmp_path / "c.fits", voxels, header(BUNIT="K", **NO_BEAM, **ALL_SKY))
    answer("find", cube, "-o", tmp_path / "s.fits", "--mask-out", tmp_path / "m.fits")
    source = max(Table.read(tmp_path / "s.fits"), key=lambda row: row["f_sum"])
    masked = answer("spectrum", cube, "--mask", tmp_path / "m.fits", "--source", source["id"])
    assert source["flux_jy_kms"] == pytest.approx(masked["flux_jy_kms"], rel=1e-6)
