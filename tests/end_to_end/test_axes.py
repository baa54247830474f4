"""Unusual axes and typed coordinates, against astropy's WCS and frames."""

import astropy.units as u
import numpy as np
import pytest
from astropy.coordinates import FK4, FK5, SkyCoord
from astropy.io import fits
from astropy.wcs import WCS
from cubes import gaussian_noise, header, write
from programs import answer, error, written_fits

VOXELS = 2 + abs(gaussian_noise(13, 9, 6))


def third(ctype, unit, first, step, **more):
    return header(CTYPE3=ctype, CUNIT3=unit, CRVAL3=first, CDELT3=step, CRPIX3=1.0, **more)


def info(folder, cards, *words):
    result = answer("info", write(folder / "c.fits", VOXELS, cards), "--at=4,3,2", *words)
    return result | {"said": " ".join(result["warnings"])}


@pytest.mark.parametrize(
    ("cards", "kind", "value", "said"),
    [
        (third("VOPTICAL", "KM/S", 100, 5), "VOPT", 110e3, ""),
        (third("V_LSR", "km s-1", 100, 5), "VRAD", 110e3, "--native-velocity"),
        (third("Freq-Topo", "Mhz", 1400, 1), "FREQ", 1402e6, ""),
        (third("WAVE-AIR", "A", 5000, 1), "AWAV", 5002e-10, ""),
        (third("WAVENUMB", "1/cm", 100, 1), "WAVN", 102e2, ""),
        (third("REDSHIFT", None, 0.1, 0.01), "ZOPT", 0.12, ""),
        (third("WAVEBAND", "um", 2, 0.5), "WAVE", 3e-6, "--spectral-unit"),
        (third("GHz", None, 100, 1), "FREQ", 102e9, "--spectral-unit"),
        (third("WAVE", None, 5000, 1), "WAVE", 5002e-10, "--spectral-unit"),
        (third("WAVE", None, 2, 0.5), "WAVE", 3, "--spectral-unit"),
        (third("FREQ", None, 1400, 1), "FREQ", 1402, "--spectral-unit"),
        (third("LOGLAM", "Angstrom", 3.6, 0.01), "WAVE", 10**3.62 * 1e-10, "logarithms"),
        (third("WAVE-LOG", "Angstrom", 3.6, 0.01), "WAVE", 10**3.62 * 1e-10, "logarithms"),
        (third("VELO-HEL", None, 0, 1e3, HISTORY="FITS: Miriad fits"), "VRAD", 2e3, "MIRIAD"),
        (third("VELO-HEL", None, 0, 1e3), "VOPT", 2e3, "optical"),
        (third("FREQ", "Hz", 1e9, 1e6, CD3_3=-1e6), "FREQ", 0.998e9, "CD3_3"),
        (third("FREQ", "Hz", 1e9, 1e6, CD3_3=7.0, PC1_1=1.0), "FREQ", 1.002e9, "CD3_3"),
        (third("FREQ", "parsec", 1, 1), None, None, "--spectral-unit"),
        (third("FREQ-XYZ", "Hz", 1, 1), None, None, "cannot be used"),
        (third("FREQID", None, 1, 1), None, None, ""),
        (third("DELTA", "s", 1, 2), None, 5, ""),
    ],
)
def test_third_axes(tmp_path, cards, kind, value, said):
    result = info(tmp_path, cards)
    assert (result["spectral_type"], result["world"][2]) == (kind, pytest.approx(value, rel=1e-9))
    assert said in result["said"] and bool(said) == bool(result["said"])
    assert result["world"][:2] == pytest.approx(WCS(header()).celestial.pixel_to_world_values(4, 3))


def test_the_spectral_unit_mends_an_axis_and_its_export(tmp_path):
    cards = third("LINEAR", "furlong", 100, 5)
    assert info(tmp_path, cards, "--spectral-unit=GHz")["world"][2] == 110e9
    exported = written_fits(
        tmp_path / "o.fits", "export", tmp_path / "c.fits", "--spectral-unit=GHz"
    )
    assert WCS(exported[0].header).wcs_pix2world([[4, 3, 2]], 0)[0][2] == 110e9


def test_a_rest_wavelength_is_in_air_on_an_axis_in_air(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, third("AWAV", "nm", 656.28, 0.1))
    words = ("--at=1,1", "--spectral=vopt", "--rest-freq=6562.8\u00c5")
    assert answer("spectrum", cube, *words)["spectral"][0] == pytest.approx(0, abs=1e-3)


def test_an_axis_of_time_keeps_its_unit_and_its_origin(tmp_path):
    cube = write(
        tmp_path / "c.fits", VOXELS, third("TIME", "min", 10, 2, MJDREF=60000.5, SPECSYS=None)
    )
    times = 10 + 2 * np.arange(6)
    spectrum = answer("spectrum", cube, "--at=1,1", "-o", tmp_path / "s.csv")
    assert (spectrum["spectral"], spectrum["axis_unit"]) == (list(times), "min")
    assert "time_min" in (tmp_path / "s.csv").read_text()
    mean = written_fits(tmp_path / "o.fits", "moment", cube, "--order=1", "--axis-unit=s")[0]
    np.testing.assert_allclose(mean.data, 60 * np.tensordot(times, VOXELS, 1) / VOXELS.sum(0), 1e-6)
    assert mean.header["BUNIT"] == "s"
    assert written_fits(tmp_path / "o.fits", "export", cube)[0].header["MJDREF"] == 60000.5
    assert "--axis-unit" in error(2, "moment", cube, "--axis-unit=Hz", "-o", tmp_path / "x.fits")


PLAIN = {"CTYPE1": "X", "CTYPE2": "Y", "CUNIT1": "pc", "CUNIT2": "pc", "RADESYS": None}
SIP = {"CTYPE1": "RA---TAN-SIP", "CTYPE2": "DEC--TAN-SIP", "A_ORDER": 3, "B_ORDER": 2}
SIP |= {"A_3_0": 0.002, "A_1_1": 0.01, "B_2_0": -0.02}


@pytest.mark.parametrize(
    "cards",
    [
        header(
            **PLAIN,
            CD1_1=0.8,
            CD1_2=-0.6,
            CD2_1=0.6,
            CD2_2=0.8,
            CD3_3=5e4,
            CDELT1=None,
            CDELT2=None,
        ),
        header(**PLAIN, PC1_2=0.3, PC2_1=-0.3),
        header(**SIP),
    ],
    ids=["cd", "pc", "sip"],
)
def test_an_exported_box_has_the_same_coordinates(tmp_path, cards):
    cube = write(tmp_path / "c.fits", VOXELS, cards)
    exported = written_fits(tmp_path / "o.fits", "export", cube, "--box=2:,3:,1:")[0].header
    got = WCS(exported, naxis=2).all_pix2world([[9, 4]], 0)
    np.testing.assert_allclose(got, WCS(cards, naxis=2).all_pix2world([[11, 7]], 0), rtol=1e-9)
    again = answer("info", tmp_path / "o.fits", "--at=9,4,0")["world"]
    assert again == pytest.approx(answer("info", cube, "--at=11,7,1")["world"], rel=1e-9)
    if "A_ORDER" in cards:
        np.testing.assert_allclose(again[:2], got[0], rtol=1e-9)


@pytest.mark.parametrize("inherits", [True, False])
def test_inherited_and_continued_cards(tmp_path, inherits):
    name = "A field whose name is far too long for the one card that FITS would rather give it"
    primary = fits.PrimaryHDU(header=fits.Header({"OBJECT": name, "BUNIT": "K", "CD3_3": 9.0}))
    cube = fits.ImageHDU(VOXELS, header(INHERIT=inherits))
    fits.HDUList([primary, cube]).writeto(tmp_path / "c.fits")
    cards = written_fits(tmp_path / "o.fits", "export", tmp_path / "c.fits")[0].header
    wanted = (name if inherits else None, "Jy/beam", 5e4)
    assert (cards.get("OBJECT"), cards["BUNIT"], cards["CDELT3"]) == wanted


def test_unsigned_64_bit_values(tmp_path):
    voxels = np.array([0, 1, 1000, 2**40, 2**63 + 2**50], np.uint64).reshape(5, 1, 1)
    values = answer("spectrum", write(tmp_path / "c.fits", voxels), "--at=0,0")["values"]
    np.testing.assert_array_equal(values, voxels.ravel().astype(np.float32))


def test_moments_weigh_uneven_channels_by_their_widths(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, third("FREQ-LOG", "GHz", 1, 0.3, RESTFRQ=None))
    along = 1e9 * np.exp(0.3 * np.arange(6))
    mean = written_fits(tmp_path / "o.fits", "moment", cube, "--order=1")[0].data
    wanted = np.tensordot(along**2, VOXELS, 1) / np.tensordot(along, VOXELS, 1)
    np.testing.assert_allclose(mean, wanted, rtol=1e-6)


def test_moments_warn_of_what_would_mislead(tmp_path):
    def said(voxels, cards, *words):
        cube = write(tmp_path / "c.fits", voxels, cards)
        words = ("moment", cube, *words, "-o", tmp_path / "o.fits", "--overwrite")
        return " ".join(answer(*words)["warnings"])

    per_micron = third("WAVE", "um", 2, 0.1, BUNIT="W/m2/um")
    assert "--axis-unit" in said(VOXELS, per_micron)
    assert said(VOXELS, per_micron, "--axis-unit=um") == said(VOXELS, header(), "--order=1") == ""
    assert "beyond the channels" in said(gaussian_noise(13, 9, 6), header(), "--order=1")


@pytest.mark.parametrize(
    "cards",
    [
        {"RADESYS": "FK4", "EQUINOX": 1900.0},
        {"RADESYS": "FK5", "EQUINOX": 1975.0},
        {"CTYPE1": "GLON-SIN", "CTYPE2": "GLAT-SIN", "RADESYS": None},
    ],
)
@pytest.mark.parametrize(
    ("word", "frame"), [("icrs", "icrs"), ("fk5", FK5()), ("fk4", FK4()), ("galactic", "galactic")]
)
def test_positions_typed_in_another_frame(tmp_path, cards, word, frame):
    place = WCS(header(**cards)).celestial.pixel_to_world(9, 2)
    typed = place.transform_to(frame, merge_attributes=False).spherical
    words = (f"--world={typed.lon.deg}\u00b0,{typed.lat.deg}deg,1.4GHz", f"--sky-frame={word}")
    assert info(tmp_path, header(**cards), *words)["voxel"] == pytest.approx(
        [9, 2, 1], abs=0.05 / 7.2
    )


def test_a_box_typed_in_another_frame_holds_its_corners(tmp_path):
    cube = write(tmp_path / "c.fits", gaussian_noise(60, 60, 2))
    middle = WCS(header()).celestial.pixel_to_world(30, 30).galactic
    lon, lat = (one + np.array([-0.01, 0.01]) for one in (middle.l.deg, middle.b.deg))
    words = ("info", cube, "--sky-frame=galactic")
    result = answer(*words, f"--box={lon[0]}deg~{lon[1]}deg,{lat[0]}deg~{lat[1]}deg,:")
    corners = SkyCoord(*np.meshgrid(lon, lat) * u.deg, frame="galactic")
    spans = [
        np.floor(one.max()) - np.ceil(one.min()) + 1
        for one in WCS(header()).celestial.world_to_pixel(corners)
    ]
    assert result["shape"][:2] == spans
    assert "--sky-frame" in error(1, *words, f"--box={lon[0]}deg~{lon[1]}deg,:,:")


def test_errors_answer_in_the_units_that_were_typed(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS)
    assert "1399.95MHz to 1400.2MHz" in error(1, "info", cube, "--box=:,:,1500MHz~1600MHz")
    assert "km/s to 4" in error(1, "slice", cube, "--index=9km/s", "-o", tmp_path / "o.fits")
    assert "Dec -00:30:21.6 to -00:29:24.0" in error(1, "spectrum", cube, "--at=00:00:04,-00:40:00")
    assert "Dec -0.506deg to -0.49deg" in error(1, "spectrum", cube, "--at=0.02deg,-1deg")
    assert '7.2"' in error(1, "spectrum", cube, '--circle=3.5,3.5,1"')


def test_bare_degrees_get_a_hint(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, header(CRVAL1=5.0, CRVAL2=3.0))
    assert "5deg,3deg" in answer("spectrum", cube, "--at=5,3")["warnings"][0]
    for typed in ("5pix,3pix", "5,4"):
        assert answer("spectrum", cube, "--at", typed)["warnings"] == []
    write(cube, VOXELS, header(CRVAL1=150.0, CRVAL2=3.0))
    assert "150deg,3deg" in error(1, "spectrum", cube, "--at=150,3")


def test_a_path_is_measured_along_itself(tmp_path):
    cards = header(CTYPE1="RA---CAR", CTYPE2="DEC--CAR", CRVAL2=0.0, CDELT1=-15.0, CDELT2=15.0)
    words = (
        "pv",
        write(tmp_path / "c.fits", VOXELS, cards),
        "-o",
        tmp_path / "o.fits",
        "--overwrite",
    )
    parallel = answer(*words, "--from=0pix,7pix", "--to=12pix,7pix")
    assert (parallel["length_arcsec"], parallel["warnings"]) == (
        pytest.approx(90 * 3600, rel=3e-3),
        [],
    )
    assert "unevenly" in answer(*words, "--from=0pix,3pix", "--to=12pix,8pix")["warnings"][0]
