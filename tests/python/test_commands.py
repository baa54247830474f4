"""Each command is reachable from Python, and answers as it does on the command line."""

import doctest
import inspect
import os
import re
import subprocess
import sys
from pathlib import Path

import astropy.units as u
import numpy as np
import pytest
import teravox
from astropy.coordinates import SkyCoord
from astropy.io import fits
from astropy.table import MaskedColumn, Table
from cubes import header, write
from galaxies import CLOUDS, VOXELS
from PIL import Image
from programs import BUILD, answer, run, running_service

ROOT = Path(__file__).parent.parent.parent
CIRCLE = "image; circle(13, 15, 6)"
VARIES = {"seconds", "kernel_seconds", "bytes_read", "output", "passes", "idle_seconds"}
ARCSEC = u.arcsec

# Each has the keywords, and the same as flags.
CASES = [
    ("info", {"at": (3, 4, 5)}, "--at=3,4,5"),
    (
        "stats",
        {"per_channel": True, "box": [slice(2, 9), None, (4, None)]},
        "--per-channel --box=2:9,:,4:",
    ),
    ("histogram", {"bins": 5, "range": [-10, 90] * u.mJy / u.beam}, "--bins=5 --range=-0.01,0.09"),
    ("median", {"mad": True, "percentiles": [5, 95]}, "--mad --percentiles=5,95"),
    (
        "spectrum",
        {"circle": (12, 14, 40 * ARCSEC), "errors": True},
        "--circle=12,14,40arcsec --errors",
    ),
    ("spectrum", {"from_": (1, 2, 3), "to": (9, 8, 7)}, "--from=1,2,3 --to=9,8,7"),
    ("spectrum", {"at": (12, 14), "spectral": "vopt"}, "--at=12,14 --spectral=vopt"),
    ("query", {"min": 0.9, "limit": 3}, "--min=0.9 --limit=3"),
    ("isosurface", {"level": 300 * u.mJy / u.beam}, "--level=0.3"),
    ("noise", {"cell": (11, 10, 16)}, "--cell=11,10,16 -o"),
    ("fit", {"min_snr": 20}, "--min-snr=20 -o"),
    ("slice", {"axis": "z", "index": 1.4004 * u.GHz}, "--axis=z --index=1.4004GHz -o"),
    ("pv", {"from_": (3, 4), "to": (30, 26), "width": 3}, "--from=3,4 --to=30,26 --width=3 -o"),
    ("moment", {"order": 1, "above": 0.1, "spectral": "vrad"}, "--order=1 --above=0.1 -o"),
    ("contsub", {"order": 2, "exclude": [(4, 14), (16, 27)]}, "--order=2 --exclude=4:14,16:27 -o"),
    (
        "smooth",
        {"to_beam": teravox.Beam(60 * ARCSEC, 50 * ARCSEC, 5 * u.deg)},
        "--to-beam=60arcsec,50arcsec,5deg -o",
    ),
    ("regrid", {"bin": np.array([2, 3, 4])}, "--bin=2,3,4 -o"),
    ("convert", {"to": u.Jy / u.pix}, "--to=Jy/pixel -o"),
    ("mask", {"high": 6}, "--high=6 -o"),
    ("find", {"auto": True, "dilate": False}, "--auto --no-dilate"),
]


def method_for(command):
    name = {"mask": "make_mask"}.get(command, command.replace("-", "_"))
    return next(
        (
            getattr(home, name)
            for home in (teravox.Cube, teravox.Service, teravox)
            if hasattr(home, name)
        ),
        None,
    )


def assert_has(got, want, place=""):
    """Every field of the JSON is there, with null as None or NaN."""
    if isinstance(want, dict):
        for name in want.keys() - VARIES:
            assert_has(got[name], want[name], f"{place}.{name}")
    elif isinstance(want, list):
        for one, other in zip(got, want, strict=True):
            assert_has(one, other, place)
    elif want is None:
        assert got is None or got is np.ma.masked or np.isnan(got), place
    else:
        assert got == (pytest.approx(want, rel=1e-6) if isinstance(want, float) else want), place


def test_every_command_is_reachable():
    listed = run("--help").stdout.partition("Commands:")[2].partition("Example:")[0]
    commands = re.findall(r"^  ([a-z-]+) ", listed, re.MULTILINE)
    assert len(commands) >= 30
    assert [command for command in commands if not callable(method_for(command))] == []


def test_the_keywords_are_those_of_the_option_tables():
    script = [sys.executable, "-B", ROOT / "scripts/python_keywords.py"]
    printed = subprocess.check_output(
        script, env=os.environ | {"PYTHONPATH": str(BUILD / "python")}, text=True
    )
    assert printed == (ROOT / "viewer/python/teravox/keywords.py").read_text()
    assert "fwhm_xy\n    The FWHM of a Gaussian" in teravox.Cube.smooth.__doc__


@pytest.mark.filterwarnings("ignore::teravox.TeravoxWarning")
@pytest.mark.parametrize(("command", "keywords", "flags"), CASES, ids=[case[0] for case in CASES])
def test_a_method_answers_as_its_command_does(tmp_path, path, cube, command, keywords, flags):
    output = [tmp_path / "out.fits"] if flags.endswith("-o") else []
    want = answer(command, path, "--clients=3", *flags.split(), *output)
    got = method_for(command)(cube, **keywords)
    report = got if isinstance(got, dict) else got.report
    if output:
        image = next(iter(got["maps"].values())) if isinstance(got, dict) else got
        written = fits.getdata(output[0])
        values = image.filled_data[:].value.reshape(written.shape)
        np.testing.assert_allclose(values, written, rtol=1e-6)
        report = {"shape": list(image.shape[::-1]), "unit": want.get("unit"), **report}
    assert_has({"sources": got, **report}, want)


def test_a_part_answers_as_a_file_of_it_would(tmp_path, service, cube):
    radio = cube.with_spectral_unit(u.km / u.s, "radio", 1.41 * u.GHz)
    part = radio.with_mask(radio > -0.05 * cube.unit)[2:, 5:, 3:] * 2
    part.write(tmp_path / "part.fits")
    twin = service.open(tmp_path / "part.fits")
    for command, keywords in [
        ("spectrum", {"at": (9, 9)}),
        ("stats", {"region": CIRCLE, "per_channel": True}),
        ("stats", {"box": "1:9,2:,:4"}),
        ("query", {"min": 1.5}),
        ("info", {"at": (0, 0, 0)}),
    ]:
        want = getattr(twin, command)(**keywords)
        for name in ("storage", "bricks", "bricks_read", "format"):
            want.pop(name, None)
        assert_has(getattr(part, command)(**keywords), _with_nulls(want))
    np.testing.assert_allclose(part.find(threshold=20)["x"], np.array(CLOUDS)[:, 0] - 3, atol=0.3)
    np.testing.assert_array_equal(part.slice(index=7), twin[7])
    np.testing.assert_array_equal(
        part.render(size=60, range=(0, 1)), twin.render(size=60, range=(0, 1))
    )


def _with_nulls(value):
    if isinstance(value, dict):
        return {name: _with_nulls(one) for name, one in value.items()}
    if isinstance(value, list):
        return [_with_nulls(one) for one in value]
    return None if value != value else value


def test_cubes_and_sky_positions_as_values(tmp_path, cube):
    sources = cube.find(
        threshold=20, labels=True, mask_out=tmp_path / "mask.fits", cutouts=tmp_path / "cutouts"
    )
    labels = fits.getdata(tmp_path / "mask.fits")
    assert len(list((tmp_path / "cutouts").iterdir())) > 2 * len(sources) == 4
    for mask in (sources.labels, sources.labels[:, 2:], tmp_path / "mask.fits"):
        assert (
            cube.stats(mask=mask, source=2)["count"] == (labels == 2).sum() == sources["n_pix"][1]
        )
    assert list(cube.query(boxes=sources, min=0.3)["boxes"]["peak"]) == [
        VOXELS[labels == number].max() for number in (1, 2)
    ]
    place = SkyCoord(sources["ra"][0], sources["dec"][0], unit="deg").galactic
    assert cube.spectrum(at=place)["pixel"] == list(CLOUDS[0][:2])
    coarse = cube.regrid(bin=(2, 2, 2))
    assert cube.regrid(like=coarse).shape == cube.regrid(like=coarse.header).shape == coarse.shape
    doubled = cube.calc("a + b", b=cube[:, 10:])
    np.testing.assert_array_equal(doubled.filled_data[:, 10:].value, 2 * VOXELS[:, 10:])


def test_moment_2_is_a_variance_with_options_too(cube):
    want = cube.with_mask(cube > 0.1 * cube.unit).moment2()[12:17, 10:15]
    assert u.allclose(cube.moment(order=2, above=0.1)[12:17, 10:15], want, rtol=1e-5)


def test_pictures_meshes_and_exports(tmp_path, path, cube):
    function = {"points": [{"value": v, "color": [1, v, 0], "opacity": v} for v in (0, 1)]}
    cube.run("render", output=tmp_path / "o.png", size=(50, 30), azimuth=90, tf=function)
    turning = cube.render(orbit=4, size=(50, 30), tf=function)
    assert (
        abs(turning[1] - np.asarray(Image.open(tmp_path / "o.png"), int)).max() <= 1 < turning.max()
    )
    surface = cube.isosurface(level=0.3, mesh=True)
    first, second, third = surface["points"][surface["faces"].T].astype(float)
    assert np.linalg.norm(
        np.cross(second - first, third - first), axis=1
    ).sum() / 2 == pytest.approx(surface["area"], rel=1e-4)
    cube.export(tmp_path / "region.fits", region=CIRCLE)
    answer("export", path, "--region", CIRCLE, "-o", tmp_path / "want.fits")
    np.testing.assert_array_equal(
        *(fits.getdata(tmp_path / name) for name in ("region.fits", "want.fits"))
    )


def test_tables_are_matched_with_their_text_and_frame(tmp_path, service):
    random = np.random.default_rng(3)
    a = Table({"name": [f"Ωmega {n}" for n in range(300)], "id": 2**60 + np.arange(300)})
    a["ra"], a["dec"] = random.uniform(10, 11, (2, 300))
    a["flux"] = MaskedColumn(np.arange(300.0), mask=np.arange(300) % 2, unit="mJy")
    there = SkyCoord(a["ra"], a["dec"], unit="deg")[::-3].galactic
    Table({"glon": there.l.deg, "glat": there.b.deg}).write(tmp_path / "b.csv")
    pairs = service.xmatch(
        a, tmp_path / "b.csv", radius=0.1 * ARCSEC, columns_a="all", unmatched=True
    )
    assert (len(pairs), pairs.report["pairs"]) == (300, 100)
    assert list(pairs["row_b"].compressed()) == list(range(99, -1, -1))
    for name in ("name", "id", "flux"):
        assert pairs[name + "_a"].tolist() == a[name].tolist()
    assert pairs["flux_a"].unit == u.mJy


def test_a_source_table_keeps_its_frame(tmp_path, service, cube):
    cards = cube.header
    cards.update(RADESYS="FK4", EQUINOX=1950.0)
    sources = service.from_array(VOXELS, cards).find(threshold=20)
    now = SkyCoord(sources["ra"], sources["dec"], unit="deg", frame="fk4").icrs
    pairs = service.xmatch(sources, Table({"ra": now.ra.deg, "dec": now.dec.deg}), radius="2arcsec")
    assert list(pairs["row_b"]) == [0, 1]


def test_a_running_services_commands(tmp_path):
    write(tmp_path / "c.fits", VOXELS)
    with running_service(tmp_path) as running, teravox.connect(tmp_path / "run.url") as service:
        cube = service.open("c.fits")
        cube.smooth(width_z=3, as_="soft")
        assert answer("info", "@soft", *running.flags)["shape"] == list(VOXELS.shape[::-1])
        want = answer("status", *running.flags)
        assert_has(service.status(), {name: want[name] for name in want.keys() - {"users"}})
        assert service.open("@soft").close()["bytes"] == VOXELS.nbytes
        assert service.make_noise(shape=(30, 20, 10)).shape == (10, 20, 30)
        assert service.plan("c.fits", machine=ROOT / "tests/released/machine-1.json")["shape"] == [
            44,
            40,
            32,
        ]
        service.shutdown()
        assert running.wait(30) == 0


@pytest.mark.parametrize(
    ("keywords", "cause"),
    [
        ({"fwhm": 3}, "has no option 'fwhm'; it has fwhm_xy"),
        ({"fwhm_xy": 3 * u.kg}, "fwhm_xy: 'kg' is not a unit"),
        ({"fwhm_xy": "wide"}, "--fwhm-xy"),
        ({"fwhm_xy": 2, "hdu": 1}, "give hdu to teravox.open"),
    ],
)
def test_a_wrong_keyword_is_named(cube, keywords, cause):
    with pytest.raises(teravox.UsageError, match=cause):
        cube.smooth(**keywords)


def test_the_service_reads_no_file_for_an_option(tmp_path, service):
    (tmp_path / "own.reg").write_text(CIRCLE)
    request = service._session.parse("stats", {"region": bytes(tmp_path / "own.reg")})
    assert request.cube.region == bytes(tmp_path / "own.reg")


@pytest.mark.filterwarnings("ignore::teravox.TeravoxWarning")
def test_the_docstrings_examples_run(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write("cube.fits", VOXELS)
    public = [getattr(teravox, name) for name in teravox.__all__]
    members = [
        member
        for one in public
        if inspect.isclass(one) and not issubclass(one, BaseException)
        for name, member in inspect.getmembers(one)
        if name[0] != "_" and (inspect.isfunction(member) or isinstance(member, property))
        and getattr(member, "fget", member).__module__.startswith("teravox")
    ]  # fmt: skip
    assert [one for one in public + members if not inspect.getdoc(one)] == []
    names = {"teravox": teravox, "cube": teravox.open("cube.fits"), "u": u, "np": np}
    texts = {inspect.getdoc(one) for one in [teravox, *public, *members]}
    has_qt = (BUILD / "bin/teravox-viewer").exists()
    with running_service(tmp_path):
        for text in sorted(text for text in texts if has_qt or ".plot(" not in text):
            for example in doctest.DocTestParser().get_examples(text):
                exec(example.source, names)
    teravox.show_progress(True)
    assert (tmp_path / "velocity.fits").exists()


def test_a_step_of_a_series(service, tmp_path):
    for step in range(3):
        write(tmp_path / f"t{step}.fits", VOXELS + step)
    cube = service.open(tmp_path / "t*.fits", time=2)
    assert cube.info()["times"] == [0, 1, 2]
    np.testing.assert_array_equal(cube[3:9].filled_data[:].value, VOXELS[3:9] + 2)
    np.testing.assert_array_equal((cube * 2)[5].value, 2 * (VOXELS[5] + 2))
    steps = cube.stats(per_time=True)["steps"]
    assert [step["max"] for step in steps] == [np.nanmax(VOXELS + step) for step in range(3)]


def test_lines_of_an_uploaded_flow(service):
    z, y, x = np.indices((8, 40, 40), dtype="f4")
    vx, vy, vz = (service.from_array(values, header()) for values in (20 - y, x - 20, 0 * z + 1))
    (line,) = vx.trace(vy, vz, [(30, 20, 1)], duration=np.pi, dt=0.01, paths=True)["lines"]
    t = line["path"][:, 0]
    helix = np.transpose([20 + 10 * np.cos(t), 20 + 10 * np.sin(t), 1 + t])
    np.testing.assert_allclose(line["path"][:, 1:], helix, atol=1e-3)
    assert (line["stopped"], len(t)) == ("duration", 316)
