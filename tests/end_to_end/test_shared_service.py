"""Guests, TLS, eviction, limits, faults and what operators see."""

import hashlib
import os
import resource
import signal
import socket
import ssl
import subprocess
import time
from contextlib import ExitStack, contextmanager
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import pytest
from cubes import gaussian_noise, write
from programs import MPIRUN, SERVER, TERAVOX, answer, error, ranks_of, running_service, wait_until

VOXELS = gaussian_noise(50, 50, 40)


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


def held(service):
    return {cube["name"] for cube in answer("status", *service.flags)["cubes"]}


@contextmanager
def long_work(folder, service):
    answer("make-cube", "--shape", "900,900,100", "-o", folder / "big.fits")
    command = [TERAVOX, "smooth", "big.fits", "--fwhm-xy", "3000", "--as", "x", *service.flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as caller:
        try:
            wait_until(lambda: "smoothing" in str(answer("status", *service.flags)["work"]))
            yield caller
        finally:
            caller.kill()


def test_guests_touch_only_what_is_theirs(tmp_path, cube):
    write(tmp_path / "other.fits", VOXELS)
    guest = ("--server", tmp_path / "guest.url")
    options = ("c.fits", "--guest-url-file", guest[1], "--output-root", tmp_path)
    with running_service(tmp_path, *options) as service:
        assert guest[1].stat().st_mode & 0o777 == 0o600
        smooth = ("smooth", cube, "--width-z", 3, "--overwrite", "--as")
        answer(*smooth, "owners", *service.flags)
        answer("stats", "@owners", *guest)
        for words in (
            ("shutdown",),
            ("close", "c.fits"),
            ("close", "@owners"),
            (*smooth, "owners"),
        ):
            assert "guest" in error(3, *words, *guest)
        assert "guest" in error(
            3, "export", cube, "--on-service", "other.fits", "--overwrite", *guest
        )
        for _ in range(2):
            answer(*smooth, "mine", *guest)
        answer("stats", "other.fits", *guest)
        for name in ("@mine", "other.fits"):
            answer("close", name, *guest)
        assert held(service) == {"c.fits", "@owners"}
        answer("stats", "other.fits", *guest)
        answer("stats", "other.fits", *service.flags)
        error(3, "close", "other.fits", *guest)
        answer("shutdown", *service.flags)
        assert service.wait(20) == 0
    assert not guest[1].exists()


def test_tls_with_the_fingerprint_in_the_url(tmp_path, cube):
    with running_service(tmp_path, "--tls") as service:
        text = service.flags[1].read_text().strip()
        url = urlsplit(text)
        fingerprint = parse_qs(url.query)["sha256"][0]
        presented = ssl.PEM_cert_to_DER_cert(ssl.get_server_certificate((url.hostname, url.port)))
        assert hashlib.sha256(presented).hexdigest() == fingerprint
        assert answer("median", cube, *service.flags)["count"] == VOXELS.size
        answer("export", cube, "-o", tmp_path / "o.fits", *service.flags)
        assert "certificate" in error(3, "status", "--server", text.replace(fingerprint, "0" * 64))
        error(3, "status", "--server", text.split("&")[0])


def test_tls_with_the_operators_certificate(tmp_path):
    files = (tmp_path / "cert.pem", tmp_path / "key.pem")
    make = ["openssl", "req", "-x509", "-newkey", "ed25519", "-nodes", "-subj", "/CN=test"]
    subprocess.run([*make, "-out", files[0], "-keyout", files[1]], check=True, capture_output=True)
    with running_service(tmp_path, "--tls-cert", files[0], "--tls-key", files[1]) as service:
        wanted = hashlib.sha256(ssl.PEM_cert_to_DER_cert(files[0].read_text())).hexdigest()
        assert service.flags[1].read_text().strip().endswith(wanted)
        answer("status", *service.flags)


def test_the_least_recently_used_idle_cube_makes_room(tmp_path):
    for name in "abcd":
        write(tmp_path / f"{name}.fits", VOXELS)
    write(tmp_path / "huge.fits", gaussian_noise(50, 50, 200))
    with running_service(tmp_path, "--memory-limit", "1400kB", "--storage=resident") as service:
        for name in "abcad":
            answer("stats", f"{name}.fits", *service.flags)
        assert held(service) == {"a.fits", "c.fits", "d.fits"}
        assert "--memory-limit" in error(1, "stats", "huge.fits", *service.flags)
        assert held(service) == {"a.fits", "c.fits", "d.fits"}
        answer("smooth", "c.fits", "--width-z", 3, "--as", "soft", *service.flags)
        assert held(service) == {"c.fits", "d.fits", "@soft"}
        for name in "abcd":
            answer("stats", f"{name}.fits", *service.flags)
        assert held(service) == {"c.fits", "d.fits", "@soft"}
        memory = answer("status", *service.flags)["memory"]
        assert memory == {"used": 1_350_000, "limit": 1_400_000}


def test_long_work_shows_lets_others_pass_and_ends_with_its_caller(tmp_path, cube):
    with running_service(tmp_path) as service, long_work(tmp_path, service) as caller:
        status = answer("status", *service.flags)
        assert [work["request"] for work in status["work"]] == ["Smooth"]
        assert status["work"][0]["user"] in [user["id"] for user in status["users"]]
        answer("median", cube, *service.flags)
        assert caller.poll() is None
        caller.kill()
        wait_until(lambda: answer("status", *service.flags)["work"] == [])
        assert "@x" not in held(service)


def test_silent_connections_keep_nobody_out(tmp_path):
    with running_service(tmp_path) as service, ExitStack() as links:
        url = urlsplit(service.flags[1].read_text().strip())
        silent = [
            links.enter_context(socket.create_connection((url.hostname, url.port), 5))
            for _ in range(300)
        ]
        answer("status", *service.flags)
        assert silent[0].recv(1) == b""


def test_a_killed_rank_ends_the_job_and_its_callers(tmp_path):
    with running_service(tmp_path, ranks=3) as service, long_work(tmp_path, service) as caller:
        os.kill(ranks_of(service)[2], signal.SIGKILL)
        assert caller.wait(5) == 3
        assert service.wait(60) != 0


@pytest.mark.parametrize("rank", [0, 2])
def test_sigterm_to_any_rank_ends_every_rank_cleanly(tmp_path, rank):
    with running_service(tmp_path, ranks=3) as service, long_work(tmp_path, service) as caller:
        os.kill(ranks_of(service)[rank], signal.SIGTERM)
        assert service.wait(60) == 0
        assert caller.wait(60) == 3
        assert "shut down" in caller.stderr.read()
    assert not service.flags[1].exists()


def test_a_full_disk_leaves_no_partial_output(tmp_path, cube):
    def small_files():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100_000, 100_000))

    (tmp_path / "o.fits").write_text("earlier")
    words = ("export", cube, "-o", tmp_path / "o.fits", "--overwrite")
    assert "cannot write" in error(1, *words, preexec_fn=small_files)
    words = ("export", cube, "--on-service", "o.fits", "--overwrite", "--output-root", tmp_path)
    assert "cannot write" in error(1, *words, preexec_fn=small_files)
    assert (tmp_path / "o.fits").read_text() == "earlier"
    assert sorted(path.name for path in tmp_path.iterdir()) == ["c.fits", "o.fits"]


def test_watching_does_not_keep_an_idle_service(tmp_path):
    with running_service(tmp_path, "--idle-timeout", "2s") as service:
        start = time.monotonic()
        while service.poll() is None:
            subprocess.run([TERAVOX, "status", *service.flags], capture_output=True, check=False)
            assert time.monotonic() - start < 60
        assert service.returncode == 0


def test_the_log(tmp_path, cube):
    url_file = tmp_path / "run.url"
    command = [word.replace("none", "hwthread:overload-allowed") for word in MPIRUN]
    command += ["-np", "2", SERVER]
    command += ["--root", tmp_path, "--url-file", url_file, "--backend", "cpu"]
    with subprocess.Popen(
        command, stdin=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True
    ) as job:
        try:
            wait_until(url_file.exists, 60)
            url = urlsplit(url_file.read_text().strip())
            answer("stats", cube, "--server", url_file)
            error(1, "stats", "\x1b[2J\nforged.fits", "--server", url_file)
            answer("shutdown", "--server", url_file)
            log = job.communicate(timeout=60)[1]
        finally:
            job.terminate()
    assert f"ssh -L {url.port}:127.0.0.1:{url.port} " in log
    assert f"client 0 on {socket.gethostname()}: CPU" in log
    assert ("--bind-to none" in log) == (os.cpu_count() > 1)
    assert [" Stats " in line for line in log.splitlines() if " user " in line] == [
        True,
        True,
        False,
    ]
    assert parse_qs(url.query)["token"][0] not in log
    assert "\x1b" not in log


def test_the_slurm_script_starts_a_rank_for_each_gpu_and_the_server(tmp_path):
    for name, body in (("scontrol", "echo n1; echo n2"), ("mpirun", 'echo "$@"')):
        (tmp_path / name).write_text(f"#!/bin/sh\n{body}\n")
        (tmp_path / name).chmod(0o755)
    slurm = {"SLURM_GPUS_ON_NODE": "4", "SLURM_JOB_NODELIST": "n[1-2]", "SLURM_JOB_ID": "7"}
    script = Path(__file__).parents[2] / "scripts/teravox.slurm"
    line = subprocess.check_output(
        ["bash", script, "/data"], env=slurm | {"PATH": f"{tmp_path}:/usr/bin:/bin"}, text=True
    )
    assert "--host n1:5,n2:4 -np 9 teravox-server --root /data" in line
