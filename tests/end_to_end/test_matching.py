"""Cross-matching, against brute force."""

import socket
import threading
from contextlib import contextmanager
from urllib.parse import urlsplit

import numpy as np
import pytest
from astropy.coordinates import angular_separation
from astropy.table import MaskedColumn, Table
from programs import ON_EMULATED_GPU, answer, error, running_service, written_fits
from recording import RELEASED, Protocol, framed, messages_from, relay
from scipy.spatial import KDTree

C_KM_S = 299792.458


def sky(rng, count, radius):
    """Heaps a few radii wide: at both poles, at RA 0, on the edge of a band, and anywhere."""
    heap = rng.integers(0, 5, count)
    dec = np.array([90, -90, 41, 0, -67.3])[heap] + 4 * radius * rng.normal(size=count)
    ra = np.where(
        heap < 2, rng.uniform(0, 360, count), 200 * (heap > 2) + 6 * radius * rng.normal(size=count)
    )
    return Table(
        {
            "ra": ra % 360,
            "dec": np.degrees(np.arcsin(np.sin(np.radians(dec))))
            if radius > 1
            else np.where(abs(dec) > 90, np.sign(dec) * 180 - dec, dec),
        }
    )


def separations(a, b):
    angles = [
        np.radians(np.asarray(column, np.longdouble))
        for column in (a["ra"], a["dec"], b["ra"], b["dec"])
    ]
    return np.degrees(
        angular_separation(angles[0][:, None], angles[1][:, None], *angles[2:])
    ).astype(float)


def match(folder, a, b, *words, **options):
    a.write(folder / "a.fits", overwrite=True)
    b.write(folder / "b.fits", overwrite=True)
    words = ("xmatch", folder / "a.fits", folder / "b.fits", *words)
    summary = answer(*words, **options)
    pairs = written_fits(folder / "pairs.fits", *words, **options)[1].data
    assert summary["pairs"] == (pairs["row_b"] >= 0).sum()
    return summary, pairs


@pytest.mark.parametrize("seed", range(8))
def test_pairs_are_those_of_brute_force(tmp_path, seed):
    rng = np.random.default_rng(seed)
    radius = [1e-6, 3e-4, 0.01, 0.0879, 0.5, 4, 25, 90][seed]
    a, b = sky(rng, 500, radius), sky(rng, 1500 if radius < 9 else 200, radius)
    apart = separations(a, b)
    # A tiny limit makes many segments, full replies and a temporary file.
    words = (
        f"--radius={radius}deg",
        "--clients",
        1 + seed % 4,
        *(["--memory-limit=1MB"] if seed % 2 else []),
    )
    env = ON_EMULATED_GPU if seed == 2 else None
    summary, pairs = match(tmp_path, a, b, *words, env=env)
    wanted = sorted((row, apart[row, other], other) for row, other in np.argwhere(apart <= radius))
    assert [(row, other) for row, _, other in wanted] == list(
        zip(pairs["row_a"], pairs["row_b"], strict=True)
    )
    assert np.allclose(
        pairs["separation_arcsec"], 3600 * np.array(wanted)[:, 1], rtol=1e-9, atol=1e-9
    )
    assert np.array_equal(pairs["dec_b"], b["dec"][pairs["row_b"]])
    assert summary["matched_a"] == (apart.min(axis=1) <= radius).sum()

    _, best = match(tmp_path, a, b, *words, "--best", "--unmatched", env=env)
    assert np.array_equal(best["row_a"], np.arange(len(a)))
    assert np.array_equal(
        best["row_b"].clip(-1), np.where(apart.min(axis=1) <= radius, apart.argmin(axis=1), -1)
    )


def test_a_crowd_is_not_cut_short_and_ties_go_to_the_first(tmp_path):
    a, b = (
        Table({"ra": [10.0] * 30, "dec": [5.0] * 30}),
        Table({"ra": [10.0] * 9000, "dec": [5.0] * 9000}),
    )
    words = (
        "--radius=1mas",
        "--memory-limit=1MB",
        "--clients=3",
        "--columns-a=none",
        "--columns-b=none",
    )
    assert np.array_equal(match(tmp_path, a, b, *words)[1]["row_b"], np.tile(np.arange(9000), 30))
    assert list(match(tmp_path, a, b, *words, "--best")[1]["row_b"]) == [0] * 30


def test_mpi_clients_share_the_jobs(tmp_path):
    rng = np.random.default_rng(9)
    a, b = sky(rng, 2000, 0.3), sky(rng, 2000, 0.3)
    with running_service(tmp_path, "--memory-limit=1MB", ranks=4) as service:
        summary, _ = match(tmp_path, a, b, "--radius=0.1deg", *service.flags)
    assert summary["pairs"] == (separations(a, b) <= 0.1).sum()


def test_a_deep_field(tmp_path):
    rng = np.random.default_rng(5)
    a, b = (
        Table(rng.uniform(0.01, 0.06, (count, 2)), names=("ra", "dec")) for count in (1500, 2500)
    )
    pairs = match(tmp_path, a, b, "--radius=0.002deg", "--memory-limit=1MB", "--clients=2")[1]
    assert sorted(zip(pairs["row_a"], pairs["row_b"], strict=True)) == list(
        map(tuple, np.argwhere(separations(a, b) <= 0.002))
    )


@pytest.mark.parametrize("best", [(), ("--best",)])
def test_a_sparse_sky_against_a_tree(tmp_path, best):
    """Most rows have no candidate, and twins straddle the radius, zones and 0 degrees."""
    rng = np.random.default_rng(8)
    radius = 2 / 3600
    ra = np.where(
        rng.random(90_000) < 0.02, rng.normal(0, radius, 90_000), rng.uniform(0, 360, 90_000)
    )
    a = Table({"ra": ra, "dec": rng.uniform(40, 42, 90_000)})
    a["ra"][a["ra"] > 350] -= 360
    b = a[rng.integers(0, len(a), 60_000)]
    for name in b.colnames:
        b[name] += rng.normal(0, radius, len(b))

    def tree(table):
        ra, dec = np.radians([table["ra"], table["dec"]])
        return KDTree(np.c_[np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])

    chord = 2 * np.sin(np.radians(radius) / 2)
    near = tree(a).sparse_distance_matrix(tree(b), chord, output_type="ndarray")
    near.sort(order=("i", "v", "j"))
    if best:
        near = near[np.unique(near["i"], return_index=True)[1]]
    pairs = match(tmp_path, a, b, "--radius=2arcsec", *best)[1]
    assert len(pairs) > 20_000
    assert np.array_equal(pairs["row_a"], near["i"])
    assert np.array_equal(pairs["row_b"], near["j"])
    assert np.allclose(pairs["separation_arcsec"], 3600 * np.degrees(near["v"]), rtol=0, atol=1e-9)
    assert np.array_equal(pairs["ra_a"], a["ra"][near["i"]])


def test_velocities_are_compared_in_one_convention(tmp_path):
    optical = 30000 / (1 - 30000 / C_KM_S)
    (tmp_path / "a.csv").write_text("ra,dec,velocity\n1,2,30000\n")
    (tmp_path / "b.csv").write_text(
        f"ra,dec,cz (km/s)\n1,2,30000\n1,2,{optical + 110}\n1,2,\n1,2,{optical + 130}\n"
    )
    words = (
        "xmatch",
        tmp_path / "a.csv",
        tmp_path / "b.csv",
        "--radius=1arcsec",
        "--velocity-tolerance=100km/s",
    )
    assert "--velocity-unit-a" in error(1, *words)
    assert "--convention-a" in error(1, *words, "--velocity-unit-a=km/s")
    answer(*words, "--velocity-unit-a=km/s", "--convention-a=radio", "-o", tmp_path / "p.csv")
    assert list(Table.read(tmp_path / "p.csv")["row_b"]) == [1, 2]


@pytest.mark.parametrize("side_deg", [0.5, 60])
def test_unrelated_catalogues_match_as_often_as_chance_says(tmp_path, side_deg):
    rng = np.random.default_rng(3)
    a, b = (
        Table(rng.uniform(0, side_deg, (count, 2)), names=("ra", "dec")) for count in (9000, 40000)
    )
    for best in ([], ["--best"]):
        summary, _ = match(tmp_path, a, b, f"--radius={side_deg / 400}deg", *best)
        assert summary["chance_matches"] == pytest.approx(summary["pairs"], rel=0.15)


def varied_catalogue(rng, places):
    """Rows on a grid of 0.01 degrees, with a column of each kind that is stored differently."""
    count = len(places)
    flux = (10.0 ** rng.uniform(-12, 20, count)).astype("f4")
    flux[::7], flux[3::11] = np.nan, np.inf
    return Table(
        {
            "id": rng.integers(2**62, 2**63 - 1, count),
            "name": [f"J{row}" + ",=" * (row % 4) for row in range(count)],
            "ra": 10 + places % 200 / 100 + rng.uniform(0, 1e-5, count),
            "dec": places // 200 / 100 + rng.uniform(0, 1e-5, count),
            "flux": flux,
            "flag": MaskedColumn(rng.integers(-9, 9, count, "i2"), mask=rng.random(count) < 0.2),
            "unsigned": rng.integers(0, 2**64 - 1, count, "u8"),
        }
    )


def cells_of(column):
    """A blank is None, as is infinity. A float32 stands for its shortest digits."""
    blanks = np.ma.getmaskarray(column)
    values = np.array(column)
    if values.dtype.kind == "f":
        blanks = blanks | ~np.isfinite(values)
        values = values.astype(str).astype(float)
    return [
        None if blank else str(one) for blank, one in zip(blanks, values.astype(str), strict=True)
    ]


# Under the limit B's cells are on disk. A crowd then leaves no room to sort them with the pairs.
@pytest.mark.parametrize(
    ("form", "limit", "crowd"),
    [
        ("fits", "1GB", 0),
        ("fits", "1MB", 0),
        ("fits", "1MB", 3000),
        ("csv", "1MB", 0),
        ("vot", "1GB", 0),
    ],
)
def test_each_pair_carries_the_cells_of_its_own_rows(tmp_path, form, limit, crowd):
    rng = np.random.default_rng(4)
    places_a, places_b = rng.integers(0, 20_000, (2, 9000))
    places_b[:crowd] = places_a[5]
    a, b = varied_catalogue(rng, places_a), varied_catalogue(rng, places_b)
    a.write(tmp_path / "a.fits")
    b.write(tmp_path / "b.fits")
    words = ("--radius=1arcsec", "--unmatched", "--columns-a=all", "--columns-b=all")
    output = tmp_path / f"pairs.{form}"
    answer(
        "xmatch", "a.fits", "b.fits", *words, "--memory-limit", limit, "-o", output, cwd=tmp_path
    )

    got = Table.read(output, **({"converters": {"unsigned_*": str}} if form == "csv" else {}))
    wanted = [
        (row, other)
        for row, place in enumerate(places_a)
        for other in sorted(
            np.flatnonzero(places_b == place),
            key=lambda other: np.hypot(
                (a["ra"][row] - b["ra"][other]) * np.cos(np.radians(a["dec"][row])),
                a["dec"][row] - b["dec"][other],
            ),
        )
        or [-1]
    ]
    assert list(zip(got["row_a"], got["row_b"].filled(-1), strict=True)) == wanted
    for side, (suffix, given) in enumerate((("_a", a), ("_b", b))):
        for name in given.colnames:
            cells = [*cells_of(given[name]), None]
            if name == "unsigned":
                cells = [*map(str, given[name]), None]
            written = [cell or None for cell in cells_of(got[name + suffix])]
            assert written == [cells[pair[side]] for pair in wanted], name + suffix


@pytest.mark.parametrize(
    ("header", "carried"),
    [
        ("name,flux,id", ["id", "name"]),
        ("ID,designation,flux", ["ID", "designation"]),
        ("id,mass,flux", ["id"]),
        ("idx,mass,flux", []),
    ],
)
def test_the_id_is_carried_beside_the_name(tmp_path, header, carried):
    (tmp_path / "a.csv").write_text(f"ra,dec,{header}\n1,2,3,4,5\n")
    answer("xmatch", "a.csv", "a.csv", "--radius=1arcsec", "-o", "p.csv", cwd=tmp_path)
    given = Table.read(tmp_path / "a.csv")[0]
    assert list(dict(Table.read(tmp_path / "p.csv")[0]).items())[3:] == [
        (name + suffix, given[name]) for suffix in ("_a", "_b") for name in (*carried, "ra", "dec")
    ]


@contextmanager
def as_first_release(service):
    """Yields the options that reach a service through a relay, and the parts that it sends.

    The relay takes from each request the fields that the first release did not have.
    """
    protocol = Protocol((RELEASED / "protocol-1.desc").read_bytes())
    url = urlsplit(service.flags[1].read_text().strip())
    parts = []

    def serve():
        received = []
        with door.accept()[0] as caller, socket.create_connection((url.hostname, url.port)) as link:
            back = threading.Thread(target=relay, args=(link, caller, received))
            back.start()
            for message in map(protocol.kind("CallerMessage").FromString, messages_from(caller)):
                if message.request.type.endswith(b"CrossMatchRequest"):
                    request = protocol.kind("CrossMatchRequest").FromString(message.request.body)
                    request.DiscardUnknownFields()
                    message.request.body = request.SerializeToString()
                link.sendall(framed(message.SerializeToString()))
            link.shutdown(socket.SHUT_WR)
            back.join()
        for message in map(protocol.kind("ServiceMessage").FromString, received):
            if message.HasField("part"):
                parts.append(protocol.kind("Table").FromString(message.part))

    with socket.create_server(("127.0.0.1", 0)) as door:
        thread = threading.Thread(target=serve, daemon=True)
        thread.start()
        yield (
            ("--server", url._replace(netloc=f"127.0.0.1:{door.getsockname()[1]}").geturl()),
            parts,
        )
        thread.join()


@pytest.mark.parametrize("form", ["csv", "fits", "vot"])
def test_without_the_new_fields_cells_come_as_text_and_make_the_same_file(tmp_path, form):
    given = varied_catalogue(np.random.default_rng(6), np.arange(50))
    given.write(tmp_path / "a.fits")
    given[::2].write(tmp_path / "b.fits")
    words = ("xmatch", "a.fits", "b.fits", "--radius=1arcsec", "--unmatched")
    words += ("--columns-b=all", "--overwrite", "-o", f"pairs.{form}")

    def written(*flags):
        answer(*words, *flags, cwd=tmp_path)
        return Table.read(tmp_path / f"pairs.{form}")

    with running_service(tmp_path) as service:
        new = written(*service.flags)
        with as_first_release(service) as (flags, parts):
            old = written(*flags)
    assert old.colnames == [name for name in new.colnames if name != "id_a"] != new.colnames
    for name in old.colnames:
        assert (old[name].dtype, cells_of(old[name])) == (new[name].dtype, cells_of(new[name]))
    (part,) = parts
    assert list(part.columns[4].texts) == [repr(float(ra)).encode() for ra in given["ra"]]
    for column in part.columns[3:]:
        assert (len(column.texts), len(column.values)) == (50, 0)
        assert not {9, 10} & {field.field_number for field in column.UnknownFields()}
        assert column.width == max(map(len, column.texts))


def test_usage(tmp_path):
    (tmp_path / "a.csv").write_text("ra,dec\n")
    both = ("xmatch", *[tmp_path / "a.csv"] * 2)
    assert "5arcsec" in error(2, *both, "--radius=5")
    assert "90deg" in error(2, *both, "--radius=100deg")
    assert "it has ra, dec" in error(
        1, *both, "--radius=1deg", "--columns-b=mass", "-o", tmp_path / "p.csv"
    )
    assert len(written_fits(tmp_path / "p.fits", *both, "--radius=1deg")[1].data) == 0
