"""Cubes and catalogues that a caller sends in parts, and cubes that end with their connection."""

import io
import socket
import struct
from contextlib import contextmanager

import numpy as np
import pytest
from astropy.coordinates import SkyCoord
from astropy.table import Table
from cubes import gaussian_noise, header, with_blanks, write
from programs import SERVICES, answer, error, picture, running_service, wait_until
from wire_calls import Error, connection_to, locate, messages, service_of_kind
from wire_cubes import cube_ref, cubes_held, downloaded, parts_of, upload

VOXELS = with_blanks(gaussian_noise(23, 19, 29))


@pytest.fixture(scope="module")
def url(tmp_path_factory):
    folder = tmp_path_factory.mktemp("uploads")
    limits = ("--clients=2", "--memory-limit=50MB", "--guest-url-file", folder / "guest.url")
    with running_service(folder, *limits):
        yield folder / "run.url"


@pytest.fixture
def connection(url):
    with connection_to(url) as opened:
        yield opened


@pytest.mark.parametrize("kind", SERVICES)
def test_an_upload_is_the_same_cube_as_a_file(kind, tmp_path):
    voxels = VOXELS.copy()
    voxels[3, 4, 5:7] = np.inf, -np.inf
    write(tmp_path / "c.fits", voxels)
    with service_of_kind(kind, tmp_path) as url, connection_to(url) as connection:
        # Parts end within a row, within a plane, after whole planes, and at the very end.
        for part_voxels in (17, 100, 2 * 23 * 19, 1500, voxels.size):
            upload(connection, "up", voxels, header(), 4 * part_voxels, overwrite=True)
            expected = np.where(np.isfinite(voxels), voxels, np.nan)
            np.testing.assert_array_equal(downloaded(connection, "@up"), expected)
        # Samples between two clients come from their halos.
        view = ("--server", url, "--azimuth", 33, "--elevation", 21, "--size", "160x160")
        frames = [picture(tmp_path / "f.png", cube, *view) for cube in ("@up", "c.fits")]
        np.testing.assert_array_equal(*frames)


@pytest.mark.parametrize(
    "axes", [("ra", "dec", "freq"), ("freq", "ra", "stokes", "dec"), ("ra", "dec")]
)
def test_cards_mean_what_they_do_in_a_file(axes, url, connection):
    lengths = {"ra": 5, "dec": 4, "freq": 3 if "freq" in axes else 1, "stokes": 1}
    cards = header(*axes, CRPIX1=None)
    name = f"axes{len(axes)}.fits"
    write(url.parent / name, np.zeros([lengths[axis] for axis in axes[::-1]], "f4"), cards)
    cards.update(NAXIS=1, NAXIS1=99, BSCALE=7.0)
    upload(connection, "cards", np.ones((lengths["freq"], 4, 5)), cards, overwrite=True)
    infos = [answer("info", cube, "--at", "1,2,0", "--server", url) for cube in ("@cards", name)]
    for key in ("shape", "unit", "beam", "spectral_range", "sky_frame", "world", "warnings"):
        assert infos[0][key] == infos[1][key]
    assert downloaded(connection, "@cards").max() == 1


def test_each_channel_may_have_its_beam(connection):
    beams = [0.002, 0.001, 10, 0, 0, 0, 0.004, 0.003, 20]
    upload(connection, "~beams", VOXELS[:3], header(), beams=beams)
    assert connection.call(messages.HeaderRequest(cube=cube_ref("@~beams"))).reply.beams == beams


@pytest.mark.parametrize(
    ("fields", "parts", "cause"),
    [
        ({}, [bytes(100)], "4 bytes more than"),
        ({}, [bytes(6), bytes(90)], "splits a voxel"),
        ({}, [bytes(48), b""], "48 bytes still to come"),
        ({"shape": [2, 3]}, [], "three lengths"),
        ({"shape": [2, 0, 4]}, [], "no cube can have"),
        ({"shape": [1 << 40] * 3}, [], "no cube can have"),
        ({"shape": [1 << 15] * 3}, [], "scratch folder"),
        ({"cards": b"BUNIT   = 'K'"}, [], "80 characters"),
        ({"cards": bytes(80 << 16)}, [], "4 MiB"),
        ({"cards": header("ra", "dec", "stokes").tostring().encode()}, [], "Stokes"),
        ({"beams": [1.0] * 6}, [], "3 for each of its 4 channels"),
        ({"keep_as": b""}, [], "needs keep_as"),
    ],
)
def test_a_wrong_upload_is_refused_and_leaves_nothing(fields, parts, cause, connection):
    request = messages.UploadRequest(**{"shape": [2, 3, 4], "keep_as": b"wrong"} | fields)
    with pytest.raises(Error, match=cause):
        connection.call(request, parts=parts)
    assert "@wrong" not in cubes_held(connection)


def test_an_upload_beyond_the_memory_limit_goes_to_scratch(connection):
    voxels = np.broadcast_to(np.arange(200, dtype="f4")[:, None, None], (200, 256, 256))
    upload(connection, "~large", voxels)
    rows = [row for name, row in cubes_held(connection).items() if name.startswith("@~large")]
    assert [row.storage for row in rows] == ["streamed"]
    np.testing.assert_array_equal(
        downloaded(connection, "@~large", [(9, 10), (7, 8), (0, 200)]).ravel(), np.arange(200)
    )


@contextmanager
def plain_socket(url):
    """Yields a function that sends some messages, and returns the kind and body of the answer."""
    where = locate(url)
    with (
        socket.create_connection((where.host, where.port), 30) as link,
        link.makefile("rb") as file,
    ):

        def exchange(*kinds):
            bodies = [messages.CallerMessage(**kind).SerializeToString() for kind in kinds]
            link.sendall(b"".join(struct.pack(">I", len(body)) + body for body in bodies))
            while True:
                length = struct.unpack(">I", file.read(4))[0]
                message = messages.ServiceMessage.FromString(file.read(length))
                if not message.HasField("progress"):
                    return message.WhichOneof("kind"), message.failure.message

        exchange({"hello": {"newest_version": 1, "token": where.token.encode()}})
        yield exchange


def test_parts_that_were_not_asked_for(url):
    def started(number, request):
        name = request.DESCRIPTOR.full_name.encode()
        return {"request": {"id": number, "type": name, "body": request.SerializeToString()}}

    def part(number):
        return {"part": {"id": number, "body": bytes(8)}}

    with plain_socket(url) as exchange:
        two_voxels = messages.UploadRequest(shape=[2, 1, 1], keep_as=b"~two")
        assert exchange(started(1, two_voxels))[0] == "ready"
        assert exchange({"cancel": {"id": 1}}) == ("failure", b"the request was cancelled")
        assert exchange(part(1), started(2, two_voxels))[0] == "ready"
        assert exchange(part(2))[0] == "reply"
        # A follower waits for the view to change, and asks for no part meanwhile.
        assert exchange(started(3, messages.ShareViewRequest(name=b"v", view=b"{}")))[0] == "reply"
        kind, cause = exchange(
            started(4, messages.FollowViewRequest(name=b"v", known_revision=1)), part(4)
        )
        assert kind == "failure"
        assert b"one for each Ready" in cause


def test_temporary_cubes_belong_to_their_connection(url, connection):
    def temporaries():
        return [name for name in cubes_held(connection) if name.startswith("@~mine")]

    upload(connection, "~mine", VOXELS)
    (owners,) = temporaries()
    with connection_to(url.parent / "guest.url") as guest:
        for name in ("@~mine", owners):
            with pytest.raises(Error, match="no such temporary cube"):
                downloaded(guest, name)
        upload(guest, "~mine", -VOXELS)
        assert len(temporaries()) == 2
        np.testing.assert_array_equal(downloaded(guest, "@~mine"), -VOXELS)
        guest.call(messages.CloseRequest(path=b"@~mine"))
        with pytest.raises(Error, match="does not hold"):
            guest.call(messages.CloseRequest(path=owners.encode()))
        upload(guest, "~mine", -VOXELS)
    wait_until(lambda: temporaries() == [owners])
    np.testing.assert_array_equal(downloaded(connection, "@~mine"), VOXELS)
    assert "temporary" in error(2, "make-noise", "--as", "~a", "--server", url)


def test_uploaded_catalogues(connection):
    a, b = (
        Table(np.random.default_rng(rows).uniform(0, 1, (rows, 2)), names=("ra", "dec"))
        for rows in (300, 400)
    )
    binary, text = io.BytesIO(), io.StringIO()
    a.write(binary, format="fits")
    b.write(text, format="ascii.csv")

    def match(first, second):
        request = messages.CrossMatchRequest(
            a={"uploaded_bytes": len(first)}, b={"uploaded_bytes": len(second)}, radius_deg=0.02
        )
        return connection.call(request, parts=parts_of(first + second, 1001)).reply

    sky = [SkyCoord(table["ra"], table["dec"], unit="deg") for table in (a, b)]
    reply = match(binary.getvalue(), text.getvalue().encode())
    assert (reply.a.rows, reply.b.rows) == (300, 400)
    assert reply.pairs == np.count_nonzero(sky[0][:, None].separation(sky[1]).deg <= 0.02)
    with pytest.raises(Error, match="the uploaded table B"):
        match(binary.getvalue(), bytes(50))
    with pytest.raises(Error, match=r"the uploaded table A.*64 GiB"):
        connection.call(messages.CrossMatchRequest(a={"uploaded_bytes": 1 << 40}, radius_deg=1))
