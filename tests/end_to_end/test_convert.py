"""convert, against astropy's units."""

import astropy.units as u
import numpy as np
import pytest
from cubes import gaussian_noise, header, with_beams, with_blanks, write
from programs import ON_EMULATED_GPU, answer, error, running_service, written_fits

VOXELS = with_blanks(gaussian_noise(23, 17, 9))
MAJORS = np.linspace(30, 46, 9)
WIDE_BAND = {"CRVAL3": 1e9, "CDELT3": 1e8, "CRPIX3": 1.0}
FREQUENCIES = (1 + 0.1 * np.arange(9)) * u.GHz
UNITS = ["K", "Jy/beam", "mJy/beam", "Jy/pixel", "MJy/sr"]


def one_jansky_per_beam(unit, majors=MAJORS, minor=20, frequencies=FREQUENCIES):
    area = np.pi * majors * minor * u.arcsec**2 / (4 * np.log(2))
    values = {
        "K": (u.Jy / area).to_value(u.K, u.brightness_temperature(frequencies)),
        "Jy/beam": np.ones_like(majors),
        "Jy/pixel": ((0.002 * u.deg) ** 2 / area).to_value(u.one),
        "MJy/sr": (u.Jy / area).to_value(u.MJy / u.sr),
    }
    scale = 1000 if unit.startswith("m") else 1
    return scale * np.reshape(values[unit.removeprefix("m")], (-1, 1, 1))


def cube_in(path, unit, majors=MAJORS):
    return with_beams(write(path, VOXELS, header(BUNIT=unit, **WIDE_BAND)), majors, 20)


@pytest.mark.parametrize("old", [*UNITS, "mK"])
@pytest.mark.parametrize("new", UNITS)
def test_each_channel_has_its_own_frequency_and_beam(tmp_path, old, new):
    cube = cube_in(tmp_path / "c.fits", old)
    hdus = written_fits(tmp_path / "o.fits", "convert", cube, "--to", new, "--clients=3")
    wanted = VOXELS * one_jansky_per_beam(new) / one_jansky_per_beam(old)
    np.testing.assert_allclose(hdus[0].data, wanted, rtol=2e-7)
    assert u.Unit(hdus[0].header["BUNIT"]) == u.Unit(new)
    np.testing.assert_array_equal(hdus["BEAMS"].data["BMAJ"], MAJORS)


@pytest.mark.parametrize("env", [None, ON_EMULATED_GPU], ids=["cpu", "emulated"])
def test_a_box_of_a_resident_cube_is_kept_and_converted_back(tmp_path, env):
    cube_in(tmp_path / "c.fits", "Jy/beam")
    settings = {"program": env["TERAVOX_SERVER_PROGRAM"], "env": env} if env else {}
    with running_service(tmp_path, "--clients=3", **settings) as service:
        words = ("c.fits", "--box=2:20,3:,4:8", "--to=K", "--as=warm", *service.flags)
        factors = one_jansky_per_beam("K")[4:8]
        found = answer("convert", *words)["factor_range"]
        np.testing.assert_allclose(found, [factors.min(), factors.max()], rtol=1e-9)
        back = written_fits(tmp_path / "o.fits", "convert", "@warm", "--to=Jy/beam", *service.flags)
    np.testing.assert_allclose(back[0].data, VOXELS[4:8, 3:, 2:20], rtol=2e-7)


def test_a_channel_without_a_beam_becomes_blank(tmp_path):
    cube = cube_in(tmp_path / "c.fits", "Jy/beam", np.where(np.arange(9) == 2, np.nan, MAJORS))
    result = answer("convert", cube, "--to=K", "-o", tmp_path / "o.fits")
    assert any("1 of the channels" in warning for warning in result["warnings"])
    channels = answer("stats", tmp_path / "o.fits", "--per-channel")["channels"]
    assert [one["channel"] for one in channels if one["count"] == 0] == [2]


def test_an_image_is_taken_at_its_rest_frequency(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS[0], header("ra", "dec", RESTFRQ=None))
    assert "--rest-freq" in error(1, "convert", cube, "--to=K", "-o", tmp_path / "o.fits")
    hdus = written_fits(tmp_path / "o.fits", "convert", cube, "--to=K", "--rest-freq=5GHz")
    factor = one_jansky_per_beam("K", np.array([28.8]), 21.6, 5 * u.GHz)[0]
    np.testing.assert_allclose(hdus[0].data, VOXELS[0] * factor, rtol=2e-7)


@pytest.mark.parametrize(
    ("cards", "unit", "status", "cause"),
    [
        ({"BUNIT": "count"}, "K", 1, "'count'"),
        ({"BUNIT": "Jy sr"}, "K", 1, "'Jy sr'"),
        ({"BUNIT": "K km/s"}, "Jy/beam", 1, "'K km/s'"),
        ({"BMAJ": None, "BMIN": None}, "K", 1, "no beam"),
        ({"CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 0, "RESTFRQ": None}, "K", 1, "--rest-freq"),
        ({}, "MJy/beam", 2, "mJy/beam"),
        ({}, "mJy/sr", 2, "MJy/sr"),
    ],
)
def test_what_cannot_be_known_is_refused(tmp_path, cards, unit, status, cause):
    cube = write(tmp_path / "c.fits", VOXELS, header(**cards))
    assert cause in error(status, "convert", cube, "--to", unit, "-o", tmp_path / "o.fits")
    assert not (tmp_path / "o.fits").exists()
