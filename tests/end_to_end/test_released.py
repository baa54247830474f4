"""What was written against a release, or stored with one, still works."""

import json
import socket
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from google.protobuf import descriptor_pb2
from programs import answer, picture, running_service
from recording import (
    RELEASED,
    VARIES,
    Protocol,
    copy_samples,
    current_schema,
    framed,
    messages_from,
    options_in_help,
    python_interface,
    result_of,
)

RELEASES = [1, 2]


@pytest.fixture(params=RELEASES)
def version(request):
    return request.param


def lines_of(name):
    return [json.loads(line) for line in (RELEASED / name).read_text().splitlines()]


def assert_keeps(old, new, place):
    """New fields may appear, but none may go or change."""
    if isinstance(old, dict):
        for key, value in old.items():
            assert key in new, f"{place}: {key} is gone"
            assert_keeps(value, new[key], f"{place}: {key}")
    elif isinstance(old, list):
        assert len(new) == len(old), place
        for one, other in zip(old, new, strict=True):
            assert_keeps(one, other, place)
    elif old != VARIES:
        assert new == (
            pytest.approx(old, rel=1e-6, abs=1e-9) if isinstance(old, float) else old
        ), place


@pytest.fixture
def service(tmp_path):
    with running_service(copy_samples(tmp_path), "--clients=2", "--backend=cpu") as running:
        yield running


def test_every_option_is_still_there(version):
    now = options_in_help()
    for subject, options in lines_of(f"options-{version}.jsonl"):
        assert set(options) <= set(now[subject]), subject


@pytest.mark.parametrize("version", RELEASES[1:])
def test_python_keeps_every_name_and_parameter(version):
    now = python_interface()
    for name, old in lines_of(f"python-{version}.jsonl"):
        assert now[name]["positions"][: len(old["positions"])] == old["positions"], name
        assert set(old["keywords"]) <= set(now[name]["keywords"]), name


def test_a_stored_cube_and_mask_open_whole(version):
    cube, mask = (RELEASED / f"{name}-{version}.fits" for name in ("cube", "mask"))
    inside = fits.getdata(cube)[fits.getdata(mask) == 1]
    got = answer("stats", cube, "--mask", mask, "--source=1")
    assert (got["count"], got["max"], got["warnings"]) == (inside.size, inside.max(), [])


def test_commands_print_the_same_fields_and_values(version, service):
    for record in lines_of(f"exchange-{version}.jsonl"):
        flags = service.flags if record.pop("exchanges", None) else ()
        got = result_of(record["command"], service.flags[1].parent, *flags)
        assert_keeps(record, got, record["command"])


def test_recorded_requests_get_the_recorded_replies(version, service):
    protocol = Protocol((RELEASED / f"protocol-{version}.desc").read_bytes())
    url = urlsplit(service.flags[1].read_text().strip())
    hello = {"oldest_version": 1, "newest_version": 1}
    hello["token"] = parse_qs(url.query)["token"][0].encode()
    read = protocol.kind("ServiceMessage").FromString
    with socket.create_connection((url.hostname, url.port), 60) as link:
        link.sendall(framed(protocol.kind("CallerMessage")(hello=hello).SerializeToString()))
        incoming = messages_from(link)
        assert read(next(incoming)).welcome.version == 1
        for record in lines_of(f"exchange-{version}.jsonl"):
            for exchange in record.get("exchanges", []):
                sent = bytes.fromhex(exchange.pop("sent"))
                link.sendall(framed(sent))
                received = [next(incoming)]
                while read(received[-1]).WhichOneof("kind") not in ("reply", "failure"):
                    received.append(next(incoming))
                assert_keeps(exchange, protocol.outcome(sent, received), record["command"])


def declarations(schema):
    def within(owner, messages, enums):
        for enum in enums:
            yield from ((owner, enum.name, value.name, value.number) for value in enum.value)
        for message in messages:
            name = f"{owner}.{message.name}"
            yield (name,)
            for one in message.field:
                yield name, one.name, one.number, one.type, one.type_name, one.label
            yield from within(name, message.nested_type, message.enum_type)

    files = descriptor_pb2.FileDescriptorSet.FromString(schema).file
    return {
        one for file in files for one in within(file.package, file.message_type, file.enum_type)
    }


def test_no_message_or_field_has_changed(version):
    released = declarations((RELEASED / f"protocol-{version}.desc").read_bytes())
    assert released - declarations(current_schema()) == set()


@pytest.mark.parametrize("version", [1])
def test_a_stored_transfer_function_gives_its_picture(version, tmp_path):
    stored = RELEASED / f"transfer-function-{version}.json"
    look = ("--mode=tf", "--tf", stored, "--size=20x16", "--scale=1", "--z-scale=1")
    got = picture(tmp_path / "o.png", RELEASED / f"cube-{version}.fits", *look)
    points = json.loads(stored.read_text())["points"]
    values = [point["value"] for point in points]
    wanted, clear = 0, 1
    for plane in fits.getdata(RELEASED / f"cube-{version}.fits"):
        *colour, opacity = (
            np.interp(plane, values, [[*point["color"], point["opacity"]][k] for point in points])
            for k in range(4)
        )
        wanted, clear = wanted + clear * opacity * np.array(colour), clear * (1 - opacity)
    assert np.abs(got - 255 * np.moveaxis(wanted, 0, -1)).max() <= 1


@pytest.mark.parametrize("form", ["csv", "fits", "vot"])
def test_a_stored_catalogue_opens_whole(version, form, tmp_path):
    stored = RELEASED / f"sources-{version}.{form}"
    options = ("--radius=1arcsec", "--columns-a=all", "-o", tmp_path / "o.fits")
    answer("xmatch", stored, stored, *options)
    got = Table.read(tmp_path / "o.fits")
    wanted = Table.read(RELEASED / f"sources-{version}.fits")
    for name in wanted.colnames:
        assert list(got[f"{name}_a"]) == pytest.approx(list(wanted[name]), rel=1e-7), name
