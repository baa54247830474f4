"""Headers as observatories and old programs write them. Each must give what a clean header gives in
astropy, and warn of whatever had to be assumed."""

import gzip
from math import cos, log, radians, sin, tan

import numpy as np
import pytest
from astropy import units
from astropy.io import fits
from astropy.wcs import WCS
from cubes import REST_HZ, gaussian_noise, header, with_beams, write
from programs import answer, error, written_fits

VOXELS = gaussian_noise(30, 20, 16)
AT = [28.5, 3, 11.25]
COS, SIN = cos(radians(25)), sin(radians(25))
TURNED = {"PC1_1": COS, "PC1_2": SIN, "PC2_1": -SIN, "PC2_2": COS}
SKY_CD = {"CD1_1": -0.002 * COS, "CD1_2": -0.002 * SIN, "CD2_1": -0.002 * SIN, "CD2_2": 0.002 * COS}
SKY_CD |= {"CDELT1": None, "CDELT2": None}
RADIO = {"CTYPE3": "VRAD", "CUNIT3": "m/s", "CRVAL3": 9e5, "CDELT3": -4e3}
OPTICAL = RADIO | {"CTYPE3": "VOPT"}
WAVES = {"CTYPE3": "WAVE", "CUNIT3": "m", "CRVAL3": 5e-7, "CDELT3": 2e-10}
LOG_WAVES = WAVES | {"CTYPE3": "WAVE-LOG", "CRVAL3": 10**-6.45, "CDELT3": 10**-6.45 * log(10) / 1e4}
NORTH = {"CRVAL2": 60.0}
GALACTIC = {"CTYPE1": "GLON-CAR", "CTYPE2": "GLAT-CAR", "CRVAL2": 0.0, "RADESYS": None}


def sky(projection):
    return {"CTYPE1": f"RA---{projection}", "CTYPE2": f"DEC--{projection}"}


def old_matrix(form):
    return {form.format(int(key[2]), int(key[4])): value for key, value in TURNED.items()}


# The cards as written, the clean cards that they mean, and words of the warning if there is one.
SPELLINGS = {
    "pc001001": (old_matrix("PC{:03}{:03}"), TURNED, None),
    "pc01_01": (old_matrix("PC{:02}_{:02}") | {"PC04_04": 1.0}, TURNED, None),
    "crota2": ({"CROTA2": 25.0}, TURNED, None),
    "cd": (SKY_CD | {"CD3_3": 5e4, "CDELT3": None}, TURNED, None),
    "cd_for_the_sky_alone": (SKY_CD, TURNED, "CDELT3"),
    "cd_for_the_channels_alone": ({"CD3_3": 5e4, "CDELT3": None}, {}, "CDELT1"),
    "cd_for_the_channels_and_crota2": ({"CD3_3": 5e4, "CROTA2": 25.0}, TURNED, "CDELT1"),
    "ncp": (sky("NCP") | NORTH, NORTH | {"PV2_1": 0.0, "PV2_2": 1 / tan(radians(60))}, None),
    "gls": (sky("GLS"), sky("SFL") | {"CRVAL2": 0.0, "CRPIX2": 254.0}, None),
    "sfl": (sky("SFL"), sky("SFL"), None),
    "no_projection": (
        GALACTIC | {"CTYPE1": "GLON", "CTYPE2": "GLAT", "CRVAL2": 1.0},
        GALACTIC | {"CRPIX2": -496.0},
        "no projection",
    ),
    "small_letters": ({"CTYPE1": "ra---sin", "CTYPE2": "dec--sin", "CTYPE3": "Freq"}, {}, None),
    "capital_units": ({"CUNIT1": "DEGREE", "CUNIT2": "Degrees", "CUNIT3": "HZ"}, {}, None),
    "capital_gigahertz": ({"CUNIT3": "GHZ", "CRVAL3": 1.4, "CDELT3": 5e-5}, {}, None),
    "arcseconds": ({"CUNIT1": "ARCSEC", "CRVAL1": 72.0, "CDELT1": -7.2}, {}, None),
    "km_per_sec": (RADIO | {"CUNIT3": "KM/SEC", "CRVAL3": 900.0, "CDELT3": -4.0}, RADIO, None),
    "ms_1": (RADIO | {"CUNIT3": "ms-1"}, RADIO, None),
    "microns": (WAVES | {"CUNIT3": "MICRONS", "CRVAL3": 0.5, "CDELT3": 2e-4}, WAVES, None),
    "angstroms": (WAVES | {"CUNIT3": "Ang", "CRVAL3": 5000.0, "CDELT3": 2.0}, WAVES, None),
    "frequency_in_full": ({"CTYPE3": "Frequency"}, {}, None),
    "wavelength_in_full": (WAVES | {"CTYPE3": "WAVELENGTH"}, WAVES, None),
    "lambda": (WAVES | {"CTYPE3": "LAMBDA"}, WAVES, None),
    "freq_lsr": ({"CTYPE3": "FREQ-LSR", "SPECSYS": None}, {}, None),
    "velo_lsr": (RADIO | {"CTYPE3": "VELO-LSR", "SPECSYS": None}, OPTICAL, "optical"),
    "velref": (RADIO | {"CTYPE3": "VELO-LSR", "VELREF": 257, "SPECSYS": None}, RADIO, None),
    "velref_alone": (RADIO | {"CTYPE3": "VELO", "VELREF": 257, "SPECSYS": None}, RADIO, None),
    "vlsr": (RADIO | {"CTYPE3": "VLSR", "SPECSYS": None}, RADIO, "radio"),
    "velocity": (RADIO | {"CTYPE3": "VELOCITY", "CUNIT3": None}, RADIO, "radio"),
    "felo_hel": (
        RADIO | {"CTYPE3": "FELO-HEL", "CUNIT3": "M/S", "SPECSYS": None},
        RADIO | {"CTYPE3": "VOPT-F2W", "SPECSYS": "BARYCENT"},
        None,
    ),
    "fine_channels_without_a_unit": (
        RADIO | {"CUNIT3": None, "CDELT3": 0.65},
        RADIO | {"CDELT3": 0.65},
        "m/s is assumed",
    ),
    "log_wavelength": (LOG_WAVES, LOG_WAVES, None),
    "iraf_logarithm": (
        WAVES | {"CUNIT3": "Angstrom", "CRVAL3": 3.55, "CDELT3": 1e-4, "DC-FLAG": 1},
        LOG_WAVES,
        "DC-FLAG",
    ),
    "falling_axes": ({"CDELT2": -0.002, "CDELT3": -5e4}, {"CDELT2": -0.002, "CDELT3": -5e4}, None),
    "restfreq": ({"RESTFRQ": None, "RESTFREQ": REST_HZ}, {}, None),
    "freq0": ({"RESTFRQ": None, "FREQ0": REST_HZ}, {}, None),
    "restwav": ({"RESTFRQ": None, "RESTWAV": 299792458 / REST_HZ}, {}, None),
    "rest_frequency_in_megahertz": ({"RESTFRQ": REST_HZ / 1e6}, {"RESTFRQ": None}, "--rest-freq"),
    "no_rest_frequency": ({"RESTFRQ": 0.0}, {"RESTFRQ": None}, None),
    "numbers_in_quotes": ({"CRVAL1": "0.02", "CDELT3": "5.0D4", "RESTFRQ": str(REST_HZ)}, {}, None),
    "empty_type_in_hertz": ({"CTYPE3": ""}, {}, "taken as FREQ"),
    "no_type_in_metres_a_second": (RADIO | {"CTYPE3": None}, RADIO, "radio"),
    "linear_wavelengths": (WAVES | {"CTYPE3": "LINEAR"}, WAVES, "taken as WAVE"),
    "more_axes_than_the_data": ({"WCSAXES": 4, "CTYPE4": "STOKES", "CRVAL4": 1.0}, {}, None),
    "fewer_axes_than_the_data": ({"WCSAXES": 2}, {}, None),
    "damaged_fourth_axis": ({"CTYPE4": "STOKES", "CDELT4": 0.0, "CRVAL4": "I"}, {}, None),
}


def world_of(cards, voxel=AT):
    world = WCS(cards).wcs_pix2world([voxel], 0)[0]
    return [world[0] % 360, *world[1:]]


def assert_warns(result, words):
    if words is None:
        assert result["warnings"] == []
    else:
        assert words in " ".join(result["warnings"])


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings(tmp_path, name):
    as_written, meant, warning = SPELLINGS[name]
    cube, clean = write(tmp_path / "c.fits", VOXELS, header(**as_written)), header(**meant)
    world = world_of(clean)
    info = answer("info", cube, "--at", "28.5,3,11.25")
    assert info["world"] == pytest.approx(world, rel=1e-10)
    assert (info["spectral_type"], info["specsys"]) == (clean["CTYPE3"][:4], clean["SPECSYS"])
    assert info["rest_freq"] == pytest.approx(clean.get("RESTFRQ"), rel=1e-12)
    assert_warns(info, warning)
    back = answer("info", cube, "--world", ",".join(map(repr, world)))
    assert back["voxel"] == pytest.approx(AT, abs=1e-6)
    exported = written_fits(tmp_path / "o.fits", "export", cube, "--box", "8:,1:,2:")[0].header
    assert world_of(exported, [20.5, 2, 9.25]) == pytest.approx(world, rel=1e-10)


@pytest.mark.parametrize(
    ("cards", "frame", "equinox"),
    [
        ({"EQUINOX": 1950.0}, "FK4", 1950),
        ({"EPOCH": 1950.0}, "FK4", 1950),
        ({"EQUINOX": "B1950"}, "FK4", 1950),
        ({"EQUINOX": "J2000"}, "FK5", 2000),
        ({"RADECSYS": "fk4"}, "FK4", 1950),
        (GALACTIC | {"EQUINOX": 2000.0}, "GALACTIC", None),
    ],
)
def test_frames_are_named_and_kept(tmp_path, cards, frame, equinox):
    cube = write(tmp_path / "c.fits", VOXELS, header(**{"RADESYS": None} | cards))
    written_fits(tmp_path / "o.fits", "moment", cube, "--order", 0)
    for path in (cube, tmp_path / "o.fits"):
        info = answer("info", path)
        assert (info["sky_frame"], info["equinox"]) == (frame, equinox)


@pytest.mark.parametrize("first_deg", [300.0, 130.0, 20.0])
@pytest.mark.parametrize("reference_x", [1.0, 15.0, -40.0])
def test_a_strip_of_the_plane_that_passes_180_degrees(tmp_path, first_deg, reference_x):
    start = first_deg - 10 * (reference_x - 1)
    cards = header(**GALACTIC, CRVAL1=start % 360, CDELT1=-10.0, CRPIX1=reference_x)
    cube = write(tmp_path / "c.fits", VOXELS, cards)
    for x in (0, 17, 19, 29):
        longitude = (first_deg - 10 * x) % 360
        info = answer("info", cube, "--at", f"{x},5,1", "--world", f"{longitude},0.004,1.4e9")
        assert (info["world"][0] - longitude + 180) % 360 == pytest.approx(180, abs=1e-9)
        assert info["voxel"] == pytest.approx([x, 5, 1], abs=1e-7)
    answer("export", cube, "-o", tmp_path / "o.fits")
    written = WCS(fits.getheader(tmp_path / "o.fits")).celestial.pixel_to_world_values(29, 5)
    assert (written[0] - longitude + 180) % 360 == pytest.approx(180, abs=1e-9)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"CDELT3": 0.0}, "spectral axis"),
        ({"CDELT3": None}, "CDELT3"),
        ({"CRVAL3": "unknown"}, "CRVAL3"),
        ({"CUNIT3": "furlongs"}, "spectral axis"),
        ({"CTYPE3": "FREQ-XYZ"}, "spectral axis"),
        ({"PC3_1": 0.1}, "mixed"),
        ({"CTYPE3": "", "CUNIT3": ""}, "CTYPE3"),
        ({"CTYPE3": None, "CUNIT3": None}, "CTYPE3"),
    ],
)
def test_an_unusable_spectral_axis_costs_nothing_else(tmp_path, cards, cause):
    cube = write(tmp_path / "c.fits", VOXELS, header(**cards))
    info = answer("info", cube, "--at", "28.5,3,11.25")
    assert info["world"] == pytest.approx([*world_of(header())[:2], None], rel=1e-10)
    assert_warns(info, cause)
    assert np.array_equal(written_fits(tmp_path / "o.fits", "export", cube)[0].data, VOXELS)


@pytest.mark.parametrize(
    ("cards", "cause"),
    [
        ({"CTYPE1": "", "CTYPE2": None}, "CTYPE1"),
        ({"CTYPE2": ""}, "CTYPE2"),
        ({"CRVAL2": "-00:30:00"}, "CRVAL2"),
        ({"CDELT1": None}, "CDELT1"),
        ({"PC1_2": "none"}, "PC1_2"),
        (sky("XYZ"), "sky coordinates"),
        (sky("NCP") | {"CRVAL2": 0.0}, "sky coordinates"),
    ],
)
def test_an_unusable_sky_costs_nothing_else(tmp_path, cards, cause):
    info = answer("info", write(tmp_path / "c.fits", VOXELS, header(**cards)), "--at", "1,1,1")
    assert info["world"] == pytest.approx([None, None, 1.4e9])
    assert_warns(info, cause)


def test_an_image_keeps_the_frequency_of_an_axis_that_it_lacks(tmp_path):
    image = write(tmp_path / "c.fits", VOXELS[0], header("ra", "dec", "freq", "stokes"))
    world = answer("info", image, "--at", "28.5,3,0")["world"]
    assert world == pytest.approx(world_of(header(), [28.5, 3, 0]), rel=1e-10)


@pytest.mark.parametrize(
    "packing", [bytes, gzip.compress, lambda raw: raw.rstrip(b"\0") + bytes(8)]
)
@pytest.mark.parametrize(
    ("form", "unit", "per_arcsec"),
    [("E", "arcsec", 1), ("I", "ARCSEC", 1), ("K", "mas", 1000), ("D", "rad", radians(1 / 3600))],
)
def test_beams_tables(tmp_path, form, unit, per_arcsec, packing):
    major = np.arange(20, 52, 2) * per_arcsec
    sizes = [("BMAJ", major), ("BMIN", major / 2)]
    columns = [fits.Column(name, form, unit, array=size) for name, size in sizes]
    columns.append(fits.Column("BPA", "B", "DEGREES", array=np.arange(16)))
    table = fits.BinTableHDU.from_columns(columns, name="BEAMS")
    path = tmp_path / "c.fits"
    fits.HDUList([fits.PrimaryHDU(VOXELS, header()), table]).writeto(path)
    path.write_bytes(packing(path.read_bytes()))
    info = answer("info", path)
    assert info["beam"] == pytest.approx({"major": 36, "minor": 18, "pa": 8, "varies": True})
    assert_warns(info, None)


def test_a_beams_table_that_does_not_fit_gives_way_to_the_header(tmp_path):
    info = answer("info", with_beams(write(tmp_path / "c.fits", VOXELS), [30, 31, 32], 20))
    assert info["beam"]["major"] == pytest.approx(28.8)
    assert_warns(info, "3 beams for 16 channels")


def test_beams_from_history_and_placeholders(tmp_path):
    cards = header(BMAJ=-1.0, BMIN=-1.0)
    info = answer("info", write(tmp_path / "c.fits", VOXELS, cards))
    assert info["beam"] is None
    assert_warns(info, "do not give a beam")
    cards["HISTORY"] = "AIPS   CLEAN BMAJ=  9.0000E-02 BMIN=  9.0000E-02 BPA=   0.00"
    cards["HISTORY"] = "AIPS   CLEAN BMAJ=  1.0000E-02 BMIN=  5.0000E-03 BPA= -45.00"
    beam = answer("info", write(tmp_path / "c.fits", VOXELS, cards))["beam"]
    assert (beam["major"], beam["minor"], beam["pa"]) == pytest.approx((36, 18, -45))


@pytest.mark.parametrize(
    ("spelling", "meant"),
    [
        ("JY/BEAM", "Jy/beam"),
        ("beam-1 Jy", "Jy/beam"),
        ("Jy.beam**-1", "Jy/beam"),
        ("JANSKY/BEAM", "Jy/beam"),
        ("mJy/beam", "mJy/beam"),
        ("K (Tmb)", "K"),
        ("K (Ta*)", "K"),
        ("KELVIN", "K"),
        ("mK [T_MB]", "mK"),
    ],
)
def test_brightness_units(tmp_path, spelling, meant):
    cube = write(tmp_path / "c.fits", VOXELS, header(BUNIT=spelling))
    assert answer("info", cube)["unit"] == spelling
    moment = written_fits(tmp_path / "m.fits", "moment", cube, "--order", 0)[0].header
    assert units.Unit(moment["BUNIT"], format="fits") == units.Unit(meant) * units.km / units.s
    spectrum = answer("spectrum", cube, "--circle", "9,9,3")
    if "Jy" in meant:
        pixels_per_beam = np.pi * 4 * 3 / (4 * log(2))
        janskys = np.array(spectrum["sum"]) * units.Unit(meant).to("Jy/beam") / pixels_per_beam
        assert spectrum["flux_jy"] == pytest.approx(janskys, rel=1e-9)
    else:
        plain = answer("spectrum", cube, "--circle", "9,9,3", "--unit", meant)
        assert spectrum["flux_jy"] == plain["flux_jy"]


def test_velocities_need_a_rest_frequency(tmp_path):
    cube = write(tmp_path / "c.fits", VOXELS, header(RESTFRQ=None))
    assert "--rest-freq" in error(1, "spectrum", cube, "--at", "1,1", "--spectral", "vrad")
