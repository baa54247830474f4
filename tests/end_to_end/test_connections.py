"""Callers that break the limits, and those beyond loopback."""

import socket
import struct
import subprocess
import sys
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from cubes import gaussian_noise, write
from programs import answer, error, running_service, wait_until


def varint(number):
    return bytes([number]) if number < 128 else bytes([number & 127 | 128]) + varint(number >> 7)


def message(fields):
    """Protocol Buffers, from field numbers to integers or bytes."""
    return b"".join(
        varint(key << 3) + varint(value)
        if isinstance(value, int)
        else varint(key << 3 | 2) + varint(len(value)) + value
        for key, value in fields.items()
    )


class Caller:
    def __init__(self, service):
        url = urlsplit(service.flags[1].read_text().strip())
        self.link = socket.create_connection((url.hostname, url.port), 60)
        self.replies = self.link.makefile("rb")
        self.send({1: message({1: 1, 2: 1, 3: parse_qs(url.query)["token"][0].encode()})})
        self.receive()

    def send(self, fields):
        self.link.sendall(struct.pack(">I", len(message(fields))) + message(fields))

    def ask(self, number, name, fields):
        self.send({2: message({1: number, 2: b"teravox.wire." + name, 3: message(fields)})})

    def receive(self):
        return self.replies.read(struct.unpack(">I", self.replies.read(4))[0])


def test_a_message_over_16_mib_is_refused_unread(tmp_path):
    with running_service(tmp_path) as service:
        caller = Caller(service)
        caller.link.sendall(struct.pack(">I", 2**24 + 1))
        assert b"16 MiB" in caller.receive()
        assert caller.replies.read() == b""
        answer("status", *service.flags)


def test_a_caller_that_does_not_read_is_not_read_from(tmp_path):
    with running_service(tmp_path) as service:

        def is_loaded(name):
            return name in str(answer("status", *service.flags)["cubes"])

        caller = Caller(service)
        for number in range(1, 7):
            caller.ask(number, b"EchoRequest", {1: 2**24})
        # Requests are still read until those replies have piled up.
        for number in range(7, 60):
            name = write(tmp_path / f"late{number}.fits", gaussian_noise(9, 9, 9)).name
            caller.ask(number, b"StatsRequest", {1: message({1: name.encode()})})
            if not any(is_loaded(name) for _ in range(30)):
                break
        assert not is_loaded(name)
        # The small replies may come between the large ones.
        for _ in range(6):
            while len(caller.receive()) < 2**24:
                pass
        wait_until(lambda: is_loaded(name))


def beyond_loopback(folder):
    subprocess.run(["ip", "link", "set", "lo", "up"], check=True)
    subprocess.run(["ip", "address", "add", "192.0.2.1/32", "dev", "lo"], check=True)
    with running_service(folder, "--listen", "192.0.2.1:0") as service:
        assert answer("status", *service.flags)["users"][0]["address"] == "192.0.2.1"
        plain, fingerprint = service.flags[1].read_text().strip().split("&")
        assert fingerprint.startswith("sha256=")
        assert "unencrypted" in error(3, "status", "--server", plain)
        assert "certificate" in error(3, "status", "--server", f"{plain}&sha256={'0' * 64}")


def test_beyond_loopback_tls_is_not_optional(tmp_path):
    """The address exists only in a network namespace of the test's own."""
    apart = ["unshare", "--net", "--map-root-user"]
    if subprocess.run([*apart, "true"], check=False).returncode != 0:
        pytest.skip("this system allows no network namespaces")
    subprocess.run([*apart, sys.executable, "-B", __file__, tmp_path], check=True, timeout=120)


if __name__ == "__main__":
    beyond_loopback(Path(sys.argv[1]))
