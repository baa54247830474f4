"""Connections, progress, Ctrl+C and the life of a private service."""

import os
import pty
import select
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import numpy as np
import pytest
import teravox
from cubes import write
from galaxies import VOXELS
from programs import BUILD, answer, running_service, wait_until
from teams import running_host

PEAK = np.nanmax(VOXELS)
# This smoothing takes minutes, unless it is cancelled.
SLOW = "service.make_noise(shape=(400, 400, 200)).smooth(weights_z=[1] * 399, fwhm_xy=120)"


@contextmanager
def python(script, **how):
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    command = [sys.executable, "-Bu", "-c", "import teravox\n" + script]
    with subprocess.Popen(
        command, env=environment, start_new_session=True, **pipes | how
    ) as process:
        try:
            yield process
        finally:
            process.kill()


def children_of(process):
    tasks = Path(f"/proc/{process.pid}/task").iterdir()
    return [int(pid) for task in tasks for pid in (task / "children").read_text().split()]


def is_running(pid):
    try:
        return Path(f"/proc/{pid}/stat").read_text().rpartition(")")[2].split()[0] != "Z"
    except OSError:
        return False


def test_long_work_shows_a_bar_and_ctrl_c_cancels_it():
    script = f"""
service = teravox.start(threads=1)
try:
    while True:
        {SLOW}
except KeyboardInterrupt:
    print(service.status()["work"])
"""
    screen, terminal = pty.openpty()
    with python(script, stderr=terminal) as process:
        shown = b""
        while b"% smoothing" not in shown:
            assert select.select([screen], [], [], 60)[0], shown
            shown += os.read(screen, 1000)
        os.killpg(process.pid, signal.SIGINT)
        assert process.stdout.read() == "[]\n"
    os.close(screen)
    os.close(terminal)


def test_a_killed_interpreter_ends_its_service_though_a_fork_lives_on(path):
    script = f"""
import os, sys
cube = teravox.open({str(path)!r})
if os.fork() == 0:
    try:
        cube.max()
    except teravox.UnreachableError:
        print(teravox.open({str(path)!r}).max().value)
sys.stdin.read()
"""
    with python(script) as process:
        assert float(process.stdout.readline()) == PEAK
        [server] = [
            pid
            for pid in children_of(process)
            if "teravox" in Path(f"/proc/{pid}/comm").read_text()
        ]
        process.kill()
        wait_until(lambda: not is_running(server))


def test_many_threads_share_one_encrypted_connection(tmp_path):
    write(tmp_path / "c.fits", VOXELS)
    with running_service(tmp_path, "--tls"), ThreadPoolExecutor(80) as pool:
        cube = teravox.open("c.fits", server=tmp_path / "run.url")
        same = teravox.from_array(VOXELS, cube.header, server=tmp_path / "run.url")
        planes = pool.map(lambda n: (cube + same).filled_data[n % 32].value, range(160))
        np.testing.assert_array_equal(list(planes), np.tile(2 * VOXELS, (5, 1, 1)))

        url = (tmp_path / "run.url").read_text().strip()
        for wrong, cause in [
            (url[:-4] + "0000", "another certificate"),
            (url.replace("token=", "token=0"), "denied"),
        ]:
            with pytest.raises(teravox.UnreachableError, match=cause) as caught:
                teravox.connect(wrong)
            assert url.partition("token=")[2][:32] not in str(caught.value) + repr(
                teravox.service(url)
            )


def test_a_silent_service_is_lost_and_a_new_one_is_found(tmp_path, monkeypatch):
    write(tmp_path / "c.fits", VOXELS)
    monkeypatch.setenv("TERAVOX_SERVER", str(tmp_path / "run.url"))
    with running_service(tmp_path, "--client-timeout=1s") as running:
        cube = teravox.open("c.fits")
        running.send_signal(signal.SIGSTOP)
        try:
            with pytest.raises(teravox.UnreachableError, match="stopped answering"):
                cube.max()
        finally:
            running.send_signal(signal.SIGCONT)
        assert teravox.open("c.fits").max().value == PEAK
    with pytest.raises(teravox.UnreachableError, match="cannot read the service's URL file"):
        teravox.open("c.fits")


def test_a_connections_cubes_end_with_it(tmp_path):
    with running_service(tmp_path, "--guest-url-file", tmp_path / "guest.url") as running:
        with teravox.connect(tmp_path / "guest.url") as guest:
            soft = guest.from_array(VOXELS).smooth(width_z=3)
            assert answer("status", *running.flags)["cubes"]
            with pytest.raises(teravox.Error, match="guest"):
                guest.shutdown()
        wait_until(lambda: not answer("status", *running.flags)["cubes"])
        with pytest.raises(teravox.UnreachableError, match="closed"):
            soft.max()


def test_a_relative_path_follows_the_working_folder(tmp_path, monkeypatch, service):
    monkeypatch.chdir(tmp_path)
    write("here.fits", VOXELS)
    cube = service.open("here.fits")
    monkeypatch.chdir("/")
    assert cube.max().value == PEAK


def test_a_service_that_cannot_start_says_why(tmp_path, monkeypatch):
    with pytest.raises(teravox.Error, match="--clients"):
        teravox.start(clients=0)
    monkeypatch.setenv("PATH", str(tmp_path))
    monkeypatch.setattr(teravox.private_service, "__file__", str(tmp_path / "a/b/c.py"))
    monkeypatch.setattr("sysconfig.get_path", lambda name: str(tmp_path))
    with pytest.raises(teravox.UnreachableError, match="install the teravox-programs wheel"):
        teravox.start()


def test_a_script_waits_for_clients_and_keeps_its_cubes(tmp_path, capfd):
    with running_host(tmp_path) as host, teravox.connect(host.flags[1]) as service:
        team = host.join(2)
        cube = service.from_array(VOXELS)
        soft = cube.with_mask(cube > 0.1).smooth(width_z=3)
        before = soft.filled_data[:].value
        host.kill(team)
        with ThreadPoolExecutor() as pool:
            after = pool.submit(lambda: soft.filled_data[:].value)
            wait_until(lambda: "waiting for clients" in capfd.readouterr().err)
            host.join(3)
            np.testing.assert_array_equal(after.result(), before)
        assert "teravox_teams_total 2" in service.metrics()
