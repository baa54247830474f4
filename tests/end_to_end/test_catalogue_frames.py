"""Catalogues of other programs and in other frames, against astropy."""

import csv

import numpy as np
import pytest
from astropy import units as u
from astropy.coordinates import FK4, FK5, BarycentricMeanEcliptic, FK4NoETerms, SkyCoord
from astropy.io import fits, votable
from astropy.table import Table
from cubes import cloud, gaussian_noise, header, write
from programs import answer, error, written_fits

RANDOM = np.random.default_rng(5)
SKY = SkyCoord(RANDOM.uniform(0, 360, 60) * u.deg, np.arcsin(RANDOM.uniform(-1, 1, 60)) * u.rad)
FRAMES = {
    "fk4": FK4(),
    "fk4_1875": FK4(equinox="B1875"),
    "fk4_seen_in_2000": FK4(obstime="J2000"),
    "fk4_no_e": FK4NoETerms(),
    "fk5_1975": FK5(equinox="J1975"),
    "galactic": "galactic",
    "supergalactic": "supergalactic",
    "ecliptic": BarycentricMeanEcliptic(),
}
# Both rows of each table lie at these places.
PLACES = SkyCoord([187.5, 10.25], [-0.5, 41.25], unit="deg")
RULE = "-" * 60
TABLES = {
    "ipac": "\\fixlen = T\n\\ A comment\n|   name|    ra|  dec|flux|\n|   char|double|  dou| int|\n"
    "|       |   deg|  deg|  Jy|\n|   null|  null| null| -99|\n"
    " Bo\u00f6 I a  187.5  -0.5  -99\n       B  10.25 41.25    3\n",
    "mrt": f"Title: Two places\n{'=' * 60}\nByte-by-byte Description of file: t.txt\n{RULE}\n"
    f" Bytes Format Units Label Explanations\n{RULE}\n"
    "  1- 2 I2 h RAh Hour (ICRS) at Ep=1991.25\n  3- 4 I2 min RAm Minute\n"
    "  5- 7 I3 0.1s RAds Tenths\n                 of a second\n     8 A1 --- DE- Sign\n"
    "  9-10 I2 deg DEd Degree\n 11-12 I2 arcmin DEm Minute\n 14-16 F3.0 deg GLON ?=0 Longitude\n"
    f" 18-20 F3.0 deg GLAT Latitude\n{RULE}\nNote (1): A note.\n{RULE}\n"
    "1230000-0030 291  62\n 041  0+4115 121 -22\n",
    "sextractor": "#   1 FLUX_APER    Flux [count]\n#   4 ALPHAPEAK_J2000 Peak [deg]\n"
    "#   5 ALPHAWIN_J2000 Windowed [deg]\n#   6 DELTAWIN_J2000 Windowed [deg]\n"
    "#   7 VIGNET Pixels\n 1 2 3 0 187.5 -0.5 7 8\n 1 2 3 0 10.25 +41.25 7 8\n",
    "selavy": "#  island_id   ra_hms_cont  ra_deg_cont dec_deg_cont   ra_err  comment\n"
    "#         --                      [deg]        [deg] [arcsec]         \n"
    "      SB 1 a           0:0        187.5         -0.5      0.1\n"
    "      SB 2 a           0:0        10.25        41.25      0.1  blended\n",
    "simbad": "Number of objects : 2\n\n#\tidentifier\ttyp\t coord1 (ICRS,J2000/2000)\n"
    "-\t----------\t---\t-----\n1\tA 1\tG\t12 30 00.0 -00 30 00\n2\tB 2\tG\t010.25 +41.25\n"
    "3\tC 3\t?\tNo Coord.\n======\n",
    "long_header": "# One of many comments.\n" * 40_000 + "ra,dec\n187.5,-0.5\n10.25,41.25\n",
}
SAVINGS = {
    "utf8": str.encode,
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "utf16": lambda text: text.encode("utf-16"),
    "old_mac": lambda text: text.replace("\n", "\r").encode("latin-1"),
}


def match(path, truth, *words, radius="0.05arcsec"):
    Table({"ra": truth.ra.deg, "dec": truth.dec.deg}).write(path.parent / "b.csv", overwrite=True)
    return answer("xmatch", path, path.parent / "b.csv", "--radius", radius, *words)


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", TABLES)
def test_tables_of_other_programs(tmp_path, name, saving):
    (tmp_path / "a.txt").write_bytes(SAVINGS[saving](TABLES[name]))
    result = match(
        tmp_path / "a.txt", PLACES, "--columns-a=all", "-o", tmp_path / "p.csv", radius="1mas"
    )
    assert (result["pairs"], result["rows_a"] - result["skipped_a"], result["warnings"]) == (
        2,
        2,
        [],
    )
    first = next(csv.DictReader((tmp_path / "p.csv").read_text().splitlines()))
    if name == "ipac":
        assert (first["name_a"], first["flux_a"]) == ("Bo\u00f6 I a", "")
    if name == "mrt":
        assert first["DE_a"] == "-00:30"


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (TABLES["ipac"].replace(" 187.5  ", "  187.5 "), "between the bars"),
        (TABLES["mrt"] + "(End)\n", "ReadMe"),
        (TABLES["selavy"] + "      SB 3 a           0:0         10.5\n", "5 cells"),
        ("#\n" * 200_001 + "ra,dec\n1,2\n", "200,000 lines"),
        ("RAB1950,DEJ2000\n1,2\n", "and 'DEJ2000' in ICRS"),
        ("RAJ2000,DEJ2000,equinox\n1,2,1950\n", "named after"),
        ("ra,dec,frame\n1,2,GAPPT\n", "--frame-a"),
        ("<VOTABLE>" + "<RESOURCE>" * 200, "nested"),
        ("<VOTABLE><!--" + "x" * 5_000_000, "too long"),
    ],
    ids=range(9),
)
def test_faults_are_named(tmp_path, text, cause):
    (tmp_path / "a.txt").write_text(text)
    (tmp_path / "b.csv").write_text("ra,dec\n1,2\n")
    files = tmp_path / "a.txt", tmp_path / "b.csv"
    assert cause in error(1, "xmatch", *files, "--radius=1arcsec")


@pytest.mark.parametrize("ending", ["ecsv", "fits"])
@pytest.mark.parametrize("name", FRAMES)
def test_astropys_sky_columns_in_any_frame(tmp_path, name, ending):
    path = tmp_path / f"a.{ending}"
    Table({"centroid": SKY.transform_to(FRAMES[name])}).write(path)
    assert match(path, SKY)["pairs"] == len(SKY)


@pytest.mark.parametrize("saving", SAVINGS)
def test_ecsv_keeps_its_frame_however_it_is_saved(tmp_path, saving):
    path = tmp_path / "a.ecsv"
    Table({"centroid": SKY.transform_to(FRAMES["fk4_1875"])}).write(path)
    path.write_bytes(SAVINGS[saving](path.read_text()))
    assert match(path, SKY)["pairs"] == len(SKY)


def test_each_row_may_have_its_own_frame(tmp_path):
    names = ["FK4 1950", "icrs", "J1975"] * 20
    frames = {"FK4 1950": FK4(), "icrs": "icrs", "J1975": FRAMES["fk5_1975"]}
    places = [one.transform_to(frames[name]) for one, name in zip(SKY, names, strict=True)]
    rows = [(one.ra.deg, one.dec.deg, name) for one, name in zip(places, names, strict=True)]
    Table(rows=rows, names=("ra", "dec", "frame")).write(tmp_path / "a.csv")
    assert match(tmp_path / "a.csv", SKY)["pairs"] == len(SKY)


@pytest.mark.parametrize(
    ("names", "cards", "frame"),
    [
        (("RAJ2000", "DEJ2000"), {"EQUINOX": 1950.0}, "icrs"),
        (("ra", "dec"), {"EQUINOX": 1950.0}, "fk4"),
        (("ra", "dec"), {"EPOCH": 2016.0}, "icrs"),
        (("ra", "dec"), {"COORDSYS": "GALACTIC"}, "icrs"),
        (("lon", "lat"), {"COORDSYS": "GALACTIC"}, "galactic"),
    ],
)
def test_a_columns_name_goes_before_the_tables_frame(tmp_path, names, cards, frame):
    there = SKY.transform_to(frame).spherical
    Table([there.lon.deg, there.lat.deg], names=names, meta=cards).write(tmp_path / "a.fits")
    assert match(tmp_path / "a.fits", SKY)["pairs"] == len(SKY)


@pytest.mark.parametrize("ending", ["csv", "fits", "vot"])
def test_written_pairs_state_their_frame(tmp_path, ending):
    Table({"ra": SKY.fk4.ra.deg, "dec": SKY.fk4.dec.deg}).write(tmp_path / "a.csv")
    pairs = tmp_path / f"p.{ending}"
    match(tmp_path / "a.csv", SKY, "--frame-a=fk4", "-o", pairs)
    for side in "ab":
        assert match(pairs, SKY, f"--position-a=ra_{side},dec_{side}")["pairs"] == len(SKY)
    if ending == "vot":
        parsed = votable.parse(pairs, verify="exception")
        system = parsed.get_coosys_by_id(parsed.get_field_by_id_or_name("ra_a").ref)
        assert (system.system, system.equinox) == ("eq_FK4", "B1950")


def test_sources_of_an_ecliptic_cube_have_equatorial_positions_too(tmp_path):
    voxels = gaussian_noise(32, 32, 32) + 50 * cloud((32, 32, 32), (15, 16, 16), 2.5)
    cube = write(tmp_path / "c.fits", voxels, header(CTYPE1="ELON-SIN", CTYPE2="ELAT-SIN"))
    source = fits.FITS_rec(written_fits(tmp_path / "s.fits", "find", cube)[1].data)[0]
    place = SkyCoord([source["lon"]], [source["lat"]], unit="deg", frame=FRAMES["ecliptic"]).icrs
    assert match(tmp_path / "s.fits", place)["pairs"] == 1


def test_astropys_arrays_of_pairs_are_passed_over(tmp_path):
    document = votable.from_table(Table({"ra": PLACES.ra.deg, "dec": PLACES.dec.deg}))
    table = document.get_first_table()
    table.fields.insert(
        0, votable.tree.Field(document, name="outline", datatype="float", arraysize="2x*")
    )
    table.create_arrays(2)
    for row, place in enumerate(PLACES):
        table.array[row] = (
            np.ma.array(np.ones((3 + row, 2), "f4"), mask=False),
            place.ra.deg,
            place.dec.deg,
        )
    document.to_xml(str(tmp_path / "a.vot"), tabledata_format="binary")
    assert match(tmp_path / "a.vot", PLACES)["pairs"] == 2
