"""Catalogues as people have them."""

import gzip
from base64 import b64encode

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.io import fits, votable
from astropy.table import MaskedColumn, Table
from programs import answer, error, written_fits

PLAIN = "name,ra,dec\nA,187.5,-0.5\nB,10.25,41.25\n"
IN_FK4 = SkyCoord([187.5, 10.25], [-0.5, 41.25], unit="deg").fk4
OLD = "".join(f"{place.ra.deg:.8f} {place.dec.deg:.8f}\n" for place in IN_FK4)
SPELLINGS = {
    "old_mac": PLAIN.replace("\n", "\r").encode(),
    "utf16": PLAIN.replace(",", "\t").replace("\n", "\r\n").encode("utf-16"),
    "gzip": gzip.compress(PLAIN.encode()),
    "latin1": "name;ra;dec\nA\xe9;187°30'00\";-0°30'\nB;10,25°;41,25\n".encode("latin-1"),
    "dashes_for_units": PLAIN.replace("dec\n", "dec\n,-,-\n"),
    "no_last_break": PLAIN.strip(),
    "stated_separator": "sep=|\n" + PLAIN.replace(",", "|"),
    "title_with_the_names": "List of ra and dec\nRA, Dec\n# ra dec\n\n" + PLAIN + "\n# end\n",
    "commented_header": "# made today\n# name ra dec\nA 187.5 -0.5\nB  10.25\t41.25\n",
    "quoted": '"name","RA (deg)","Dec [deg]",\n"A ""a""\nb", "187,5" ,"\u22120,5",\n'
    'B,"10,25","+41,25",\n',
    "spaced_sexagesimal": "RAJ2000;DEJ2000\n12 30 00.0;-00 30 00\n00 41;+41 15 00,0\n",
    "units_and_rule": '#Column x\nRA_ICRS\tDE_ICRS\tName\n"h:m:s"\t"d:m:s"\t \n'
    "----\t---\t--\n12:30:00\t-00:30:00\tA\n0:41:0\t41:15\tB\n",
    "hours": f"ra_hours,dec\n12.5,-0.5\n{10.25 / 15},41.25\n",
    "sofia": "# SoFiA 2\n#\n#    1  2   3   4  5\n# name id  ra dec ra_peak\n"
    "#    -  - deg deg deg\n\n"
    ' "S J1" 1 187.5 -0.5 0\n "S J2" 2 10.25 41.25 0\n',
    "excel_header": '"RA\n(J2000.0)","Dec\n(J2000.0)",alpha\n187.5,-0.5,1\n10.25,41.25,1\n',
    "two_forms": "ra_hms|dec_dms|ra_deg|dec_deg\n0:0|0:0|187.5|-0.5\n0:0|0:0|10.25|41.25\n=====\n",
    "commented_units": f"# ra dec\n# hr deg\n12.5 -0.5\n{10.25 / 15} 41.25\n",
    "b1950_by_name": "RA (B1950.0),Dec (B1950.0)\n" + OLD.replace(" ", ","),
    "b1950_by_coosys": "#Coosys\tB1950:\teq_FK4 B1950\nra\tdec\n" + OLD.replace(" ", "\t"),
    "b1950_in_each_row": "ra dec frame equinox\n" + OLD.replace("\n", " fk4 B1950\n"),
    "both_equinoxes": "RAB1950,DEB1950,RAJ2000,DEJ2000\n1,1,187.5,-0.5\n2,2,10.25,41.25\n",
}
FAULTS = {
    "ra,dec\n1,2\n3,95\n": "row 1 (line 3), column 'dec': '95' is impossible",
    "ra,dec\n25:00:00,2\n": "column 'ra'",
    "ra,dec\n1,12:61:00\n": "not an angle",
    "ra,dec\n1,2\nsoon,3\n": "row 1",
    "ra,dec\nsoon,3\nra,dec\n1,2\n": "soon",
    "name,ra,dec\nA,187,5,-0,5\n": "decimal comma",
    "name,ra,dec,mag\n187.5,-0.5,3\n": "3 cells",
    'name,ra,dec\n"A,1,2\nB,3,4\n': "never closed",
    "ra,RAJ2000,dec\n1,2,3\n": "both 'ra' and 'RAJ2000'",
    "#Coosys\tB1950:\tecl_FK4 B1950\nra\tdec\n1\t2\n": "ecl_FK4",
    "# id ra dec mag\n# RA Dec are J2000\n1 10.2 41.2 9\n": "could each be the header",
    "RA_deg,dec\n12:30:00,3\n": "--ra-unit-a",
    "187.5,-0.5\n": "it has 187.5, -0.5",
    "": "empty",
    "<html></html>": "no VOTable",
}


def matched(folder, path, *words, radius="2mas"):
    (folder / "plain.csv").write_text(PLAIN)
    words = ("xmatch", path, folder / "plain.csv", "--radius", radius, *words, "--overwrite")
    summary = answer(*words, "-o", folder / "pairs.vot")
    pairs = Table.read(folder / "pairs.vot", use_names_over_ids=True)
    assert list(pairs["name_b"]) == ["A", "B"]
    return summary, pairs


def refusal(path, *words):
    return error(1, "xmatch", path, path, "--radius=1arcsec", *words)


@pytest.mark.parametrize("name", SPELLINGS)
def test_spellings(tmp_path, name):
    text = SPELLINGS[name]
    (tmp_path / "a.txt").write_bytes(text.encode() if isinstance(text, str) else text)
    # FK5 at J2000 is taken as ICRS, so a converted position is right to some 30 mas.
    summary, pairs = matched(
        tmp_path, tmp_path / "a.txt", radius="50mas" if "b1950" in name else "2mas"
    )
    assert (summary["rows_a"], list(pairs["row_a"])) == (2, [0, 1])


@pytest.mark.parametrize("text", FAULTS)
def test_faults_are_named(tmp_path, text):
    (tmp_path / "a.csv").write_text(text)
    (tmp_path / "b.csv").write_text("ra,dec\n1,2\n")
    assert FAULTS[text] in error(
        1, "xmatch", tmp_path / "a.csv", tmp_path / "b.csv", "--radius=1arcsec"
    )


def test_rows_without_a_position_keep_their_numbers(tmp_path):
    (tmp_path / "a.csv").write_text("a,d\n,\n187.5,-0.5\n\n#N/A,3\n#9,9\n--,--\n10.25,41.25\n")
    summary, pairs = matched(tmp_path, tmp_path / "a.csv", "--position-a=A,D")
    assert (summary["rows_a"], summary["skipped_a"], list(pairs["row_a"])) == (5, 3, [1, 4])
    assert "line 6" in summary["warnings"][0]


def test_ecsv(tmp_path):
    table = Table(
        [np.array([187.5, 10.25]) / 15, [-0.5, 41.25]],
        names=("ra", "dec"),
        units=("hourangle", "deg"),
    )
    table.write(tmp_path / "a.ecsv")
    matched(tmp_path, tmp_path / "a.ecsv")
    Table({"coord": SkyCoord([1], [2], unit="deg", frame="cirs")}).write(tmp_path / "old.ecsv")
    assert "cirs" in refusal(tmp_path / "old.ecsv")


def test_redshifts(tmp_path):
    table = votable.from_table(
        Table({"ra": [1.0], "dec": [2.0], "ROI": [7], "Redshift": [0.01], "cz": [2998.0]})
    )
    fields = table.get_first_table().fields
    fields[2].ucd, fields[4].ucd, fields[4].unit = "src.redshift", "src.redshift", "km/s"
    table.to_xml(str(tmp_path / "a.xml"))
    words = ("xmatch", *[tmp_path / "a.xml"] * 2, "--radius=1deg", "--velocity-tolerance=1km/s")
    assert answer(*words, "--velocity-a=Redshift", "--velocity-b=cz")["pairs"] == 1
    fields[4].name, fields[4].ucd = "other", None
    table.to_xml(str(tmp_path / "a.xml"))
    assert "both 'ROI' and 'Redshift'" in error(1, *words)


def test_galactic(tmp_path):
    place = SkyCoord([187.5, 10.25], [-0.5, 41.25], unit="deg").galactic
    Table({"GLON": place.l.deg, "GLAT": place.b.deg}).write(tmp_path / "a.csv")
    assert matched(tmp_path, tmp_path / "a.csv")[0]["columns_a"]["frame"] == "GALACTIC"


def rich_table():
    table = Table(
        {
            "label": ["=1+2", "a <b>, c", "x"],
            "p": [187.5, 10.25, np.nan],
            "q": np.float32([-0.5, 41.25, 0]),
        }
    )
    table["big"] = MaskedColumn([2**62 + 1, 0, 5], mask=[False, True, False])
    table["spectrum"] = np.zeros((3, 4), np.int16)
    table["code"] = ["007", "12", "3"]
    return table


def test_a_null_that_a_float_cannot_hold_exactly(tmp_path):
    rows = np.array([[10, -20, -99.99], [11, -20, 5.5]], ">f4")
    (tmp_path / "a.xml").write_text(
        '<VOTABLE><RESOURCE><TABLE><FIELD name="ra" datatype="float"/>'
        '<FIELD name="dec" datatype="float"/>'
        '<FIELD name="v" datatype="float"><VALUES null="-99.99"/></FIELD>'
        f'<DATA><BINARY><STREAM encoding="base64">{b64encode(rows.tobytes()).decode()}</STREAM>'
        "</BINARY></DATA></TABLE></RESOURCE></VOTABLE>"
    )
    both = [tmp_path / "a.xml"] * 2
    answer("xmatch", *both, "--radius=1arcsec", "--columns-a=v", "-o", tmp_path / "o.csv")
    assert Table.read(tmp_path / "o.csv")["v_a"].tolist() == [None, 5.5]


@pytest.mark.parametrize("form", ["tabledata", "binary", "binary2"])
def test_votables(tmp_path, form):
    made = votable.from_table(rich_table())
    fields = made.get_first_table().fields
    fields[0].arraysize, fields[1].ucd, fields[2].ucd, fields[3].values.null = (
        "*",
        "pos.eq.ra;meta.main",
        "POS_EQ_DEC_MAIN",
        -9,
    )
    made.to_xml(str(tmp_path / "a.xml"), tabledata_format=form)
    summary, pairs = matched(tmp_path, tmp_path / "a.xml", "--columns-a=all")
    assert (summary["skipped_a"], list(pairs["label_a"]), list(pairs["code_a"])) == (
        1,
        ["=1+2", "a <b>, c"],
        ["007", "12"],
    )
    assert pairs["big_a"].tolist() == [2**62 + 1, None]

    text = (tmp_path / "a.xml").read_text()
    (tmp_path / "a.xml").write_text(text[:-90])
    assert "cut short" in refusal(tmp_path / "a.xml")
    (tmp_path / "a.xml").write_text(
        text.replace("<TABLE>", '<COOSYS ID="s" system="ecl_FK4"/><TABLE>')
    )
    assert "ecl_FK4" in refusal(tmp_path / "a.xml")


def test_fits_tables_and_what_is_carried(tmp_path):
    other = fits.BinTableHDU(Table({"energy": [1.0]}))
    hdus = fits.HDUList([fits.PrimaryHDU(np.zeros((3, 3))), other, fits.table_to_hdu(rich_table())])
    hdus.writeto(tmp_path / "a.fits.gz")
    words = ("--position-a=p,q", "--columns-a=label,big,code")
    matched(tmp_path, tmp_path / "a.fits.gz", *words)
    words = ("xmatch", tmp_path / "a.fits.gz", tmp_path / "plain.csv", "--radius=1arcsec", *words)
    pairs = written_fits(tmp_path / "p.fits", *words)[1].data
    assert (pairs["big_a"][0], list(pairs["code_a"]), pairs["ra_b"][1]) == (
        2**62 + 1,
        ["007", "12"],
        10.25,
    )
    answer(*words, "-o", tmp_path / "p.csv")
    assert (tmp_path / "p.csv").read_text().splitlines() == [
        "row_a,row_b,separation_arcsec,label_a,big_a,code_a,name_b,ra_b,dec_b",
        f"0,0,0,'=1+2,{2**62 + 1},007,A,187.5,-0.5",
        '1,1,0,"a <b>, c",,12,B,10.25,41.25',
    ]


def test_ascii_scaled_and_faulty_fits_tables(tmp_path):
    columns = [
        fits.Column("RA", "D20.12", "rad", array=np.radians([187.5, 10.25])),
        fits.Column("DEC", "F8.3", array=[-0.5, 41.25]),
    ]
    fits.TableHDU.from_columns(columns).writeto(tmp_path / "ascii.fits")
    matched(tmp_path, tmp_path / "ascii.fits")

    scaled = fits.BinTableHDU(Table({"ra": np.int32([750, 41]), "dec": np.int16([-6, 161])}))
    scaled.writeto(tmp_path / "a.fits")
    with fits.open(tmp_path / "a.fits", mode="update") as hdus:
        hdus[1].header.update(TSCAL1=0.25, TSCAL2=0.25, TZERO2=1)
    matched(tmp_path, tmp_path / "a.fits")
    (tmp_path / "cut.fits").write_bytes((tmp_path / "a.fits").read_bytes()[: 2 * 2880 + 7])
    assert "1 of its 2 rows" in refusal(tmp_path / "cut.fits")
    fits.setval(tmp_path / "a.fits", "RADESYS", value="GAPPT", ext=1)
    assert "GAPPT" in refusal(tmp_path / "a.fits")
