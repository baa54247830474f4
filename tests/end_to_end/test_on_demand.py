"""Cubes that calc works out whenever they are read, and inputs that line up by position."""

import numpy as np
import pytest
from astropy.io import fits
from cubes import cloud, finite, gaussian_noise, header, with_blanks, write
from programs import SERVICES, answer, picture, running_service
from wire_calls import Error, connection_to, messages, service_of_kind
from wire_cubes import cube_ref, cubes_held, downloaded, upload

SHAPE = (30, 36, 48)
VOXELS = with_blanks(gaussian_noise(*SHAPE) + 12 * cloud(SHAPE, (14, 15, 20), 2.5))
# The box leaves the last of three clients nothing.
BOX = [(2, 28), (3, 33), (5, 31)]
PART = VOXELS[5:31, 3:33, 2:28]


def calc(connection, name, expression, first, on_demand=True, **others):
    """The first input is called a, and the others line up with it by position."""
    inputs = [
        {"name": key.encode(), "cube": cube, "by_position": True} for key, cube in others.items()
    ]
    request = messages.CalcRequest(cube=first, name=b"a", others=inputs, on_demand=on_demand)
    request.keep_as, request.expression, request.overwrite = (
        name.encode(),
        expression.encode(),
        True,
    )
    return connection.call(request).envelope


def memory_used(connection):
    return connection.call(messages.StatusRequest()).reply.memory_used


@pytest.fixture(scope="module", params=SERVICES)
def url(request, tmp_path_factory):
    folder = tmp_path_factory.mktemp("on_demand")
    write(folder / "c.fits", VOXELS)
    with service_of_kind(request.param, folder) as url_file:
        yield url_file


@pytest.fixture
def connection(url):
    with connection_to(url) as opened:
        yield opened


@pytest.mark.parametrize("on_demand", [False, True])
def test_inputs_line_up_by_position(on_demand, connection):
    same = gaussian_noise(26, 30, 26, seed=1)
    arrays = {"same": same, "plane": same[:1], "line": same[:, :1, :1], "one": same[:1, :1, :1]}
    for name, array in arrays.items():
        upload(connection, "~" + name, array)
    others = {name: cube_ref("@~" + name) for name in arrays}
    others["later"] = cube_ref("c.fits", [(3, 29), (0, 30), (22, 48)])
    others["row"] = cube_ref("c.fits", [(0, 26), (7, 8), (40, 41)])
    expression = "a - later + same * plane - line / one + row + z"
    calc(connection, "~sum", expression, cube_ref("c.fits", BOX), on_demand, **others)
    expected = PART - VOXELS[22:, :30, 3:29] + same * same[:1] - same[:, :1, :1] / same[0, 0, 0]
    expected = expected + VOXELS[40, 7, :26] + np.arange(5, 31, dtype="f4")[:, None, None]

    few = downloaded(connection, "@~sum", [(4, 9), (3, 33), (14, 18)])
    np.testing.assert_array_equal(few, expected[9:13, :, 2:7])
    np.testing.assert_array_equal(downloaded(connection, "@~sum"), expected)
    found = connection.call(messages.MedianRequest(cube=cube_ref("@~sum"))).reply
    assert (found.median, found.passes) == (np.median(finite(expected)), 1)
    with pytest.raises(Error, match="by position"):
        calc(connection, "~no", "a + b", cube_ref("c.fits"), on_demand, b=cube_ref("@~same"))


def test_every_command_takes_one(url, tmp_path):
    server = ("--server", url)
    box = ("--box", ",".join(f"{low}:{high}" for low, high in BOX))
    answer("calc", "where(a > -1, a, nan)", "a=c.fits", *box, "--as", "e", "--on-demand", *server)
    answer("calc", "a > 1", "a=@e", "--as", "bright", "--on-demand", *server)
    expected = np.where(PART > -1, PART, np.nan)
    values = finite(expected)

    def image(*words):
        answer(*words, *server, "-o", tmp_path / "out.fits", "--overwrite")
        return fits.getdata(tmp_path / "out.fits", memmap=False)

    np.testing.assert_array_equal(image("export", "@e"), expected)
    assert answer("stats", "@e", *server)["mean"] == pytest.approx(values.mean(), rel=1e-12)
    found = answer("median", "@e", "--mad", *server)
    assert found["median"] == np.median(values)
    assert found["mad"] == pytest.approx(np.median(abs(values - found["median"])), rel=1e-6)
    np.testing.assert_array_equal(image("moment", "@e", "--order", "peak"), np.nanmax(expected, 0))
    for cube in (("@e",), ("c.fits",), ("c.fits", *box)):
        masked = answer("stats", *cube, "--mask", "@bright", *server)
        assert masked["mean"] == pytest.approx(values[values > 1].mean(), rel=1e-12)

    # For the rest, the reference is a file that holds the same voxels.
    write(url.parent / "e.fits", np.where(VOXELS > -1, VOXELS, np.nan))
    cubes = (("@e",), ("e.fits", *box))
    for command, *words in (
        ("moment", "--order", 1, "--above", 2),
        ("smooth", "--fwhm-xy", 3, "--width-z", 3),
        ("regrid", "--bin", "2,2,3"),
        ("contsub", "--order", 1),
        ("pv", "--from", "4,5", "--to", "25,30"),
        ("mask", "--high", 6, "--low", 3, "--sigma", 1),
    ):
        made = [image(command, *cube, *words) for cube in cubes]
        np.testing.assert_allclose(*made, rtol=1e-6, err_msg=command)
    for key, command, *words in (
        ("count", "query", "--min", 3),
        ("triangles", "isosurface", "--level", 5),
        ("sources", "find"),
    ):
        results = [answer(command, *cube, *words, *server)[key] for cube in cubes]
        assert results[0] == results[1], command
        assert results[0], command
    view = ("--azimuth", 33, "--elevation", 21, "--size", "96x96", "--range", "0,12", *server)
    frames = [picture(tmp_path / "f.png", *cube, *view) for cube in cubes]
    assert abs(frames[0] - frames[1]).max() <= 1


def test_inputs_outlive_their_names(connection):
    upload(connection, "~input", PART, header())
    calc(connection, "~sum", "a + b", cube_ref("@~input"), b=cube_ref("c.fits", BOX))
    calc(connection, "~sum", "2 * a", cube_ref("@~sum"))
    upload(connection, "~input", -PART, overwrite=True)
    np.testing.assert_array_equal(downloaded(connection, "@~sum"), 4 * PART)
    for name in (b"@~input", b"c.fits"):
        connection.call(messages.CloseRequest(path=name))
    np.testing.assert_array_equal(downloaded(connection, "@~sum"), 4 * PART)
    assert [name for name in cubes_held(connection) if name.startswith("@~input")]
    connection.call(messages.CloseRequest(path=b"@~sum"))
    assert not [name for name in cubes_held(connection) if name.startswith("@~input")]


def test_a_changed_file_is_noticed(url, connection):
    write(url.parent / "fickle.fits", PART)
    calc(connection, "~half", "a / 2", cube_ref("fickle.fits"))
    calc(connection, "~quarter", "a / 2", cube_ref("@~half"))
    np.testing.assert_array_equal(downloaded(connection, "@~quarter"), PART / 4)
    write(url.parent / "fickle.fits", -PART[1:])
    with pytest.raises(Error, match=r"fickle\.fits .* has changed"):
        downloaded(connection, "@~quarter")


@pytest.mark.parametrize("url", ["one"], indirect=True)
def test_a_chain_that_doubles_its_work_is_cut(connection):
    upload(connection, "~chain", PART[:2])
    for _ in range(40):
        calc(connection, "~chain", "a + b", cube_ref("@~chain"), b=cube_ref("@~chain"))
    np.testing.assert_array_equal(downloaded(connection, "@~chain"), PART[:2] * 2.0**40)


def test_it_takes_no_memory_and_lets_its_file_be_evicted(tmp_path):
    voxels = gaussian_noise(64, 64, 64)
    for name in ("first.fits", "second.fits"):
        write(tmp_path / name, voxels)
    options = ("--clients=3", "--memory-limit=1.5MB", "--storage=resident")
    with running_service(tmp_path, *options), connection_to(tmp_path / "run.url") as connection:
        upload(connection, "plane", voxels[:1])
        before = memory_used(connection)
        box = cube_ref("first.fits", [(0, 64), (0, 64), (9, 60)])
        made = calc(connection, "less", "a - b", box, b=cube_ref("@plane"))
        assert (made.bytes_read, memory_used(connection)) == (0, before)
        assert cubes_held(connection)["@less"].storage == "on demand"
        for _ in range(2):
            np.testing.assert_array_equal(downloaded(connection, "@less"), voxels[9:60] - voxels[0])
            assert "first.fits" in cubes_held(connection)
            connection.call(messages.StatsRequest(cube=cube_ref("second.fits")))
            assert "first.fits" not in cubes_held(connection)
