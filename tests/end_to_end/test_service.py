"""A running service, as threads and under mpirun, and the life of a private one."""

import json
import os
import pty
import signal
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from cubes import cloud, finite, gaussian_noise, with_blanks, write
from programs import (
    BUILD,
    MPIRUN,
    SERVER,
    TERAVOX,
    answer,
    error,
    picture,
    running_service,
    wait_until,
)

VOXELS = with_blanks(gaussian_noise(60, 50, 40) + 9 * cloud((60, 50, 40), (30, 22, 20), 6))


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


@pytest.mark.parametrize(("ranks", "btl"), [(1, "self"), (5, "self,vader"), (3, "self,tcp")])
def test_under_mpirun(tmp_path, cube, ranks, btl):
    view = (cube, "--mode=tf", "--azimuth=125", "--elevation=30", "--size=400x300")
    alone = picture(tmp_path / "o.png", *view)
    with running_service(tmp_path, "c.fits", ranks=ranks, btl=btl) as service:
        status = answer("status", *service.flags)
        assert status["clients"] == max(1, ranks - 1)
        assert [(one["name"], one["bytes"]) for one in status["cubes"]] == [("c.fits", 480_000)]
        for method in ("select", "torben"):
            got = answer("median", "c.fits", "--method", method, *service.flags)
            assert got["median"] == np.median(finite(VOXELS))
        (tmp_path / "cut.fits").write_bytes(cube.read_bytes()[:9999])
        assert "truncated" in error(1, "stats", "cut.fits", *service.flags)
        for compositor in ("server", "direct-send"):
            got = picture(tmp_path / "o.png", *view, "--compositor", compositor, *service.flags)
            assert abs(got - alone).max() <= 1
        answer("shutdown", *service.flags)
        assert service.wait(30) == 0
    assert "URL file" in error(3, "status", *service.flags)


def test_a_failed_start_ends_every_rank(tmp_path):
    command = [*MPIRUN, "-np", "3", SERVER, "--root", tmp_path, "missing.fits"]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60, check=False)
    assert done.returncode == 1
    assert done.stderr.count("missing.fits") == 1


def test_cubes_are_shared_closed_and_reloaded(tmp_path, cube):
    with running_service(tmp_path, "--clients=3") as service:

        def top(z):
            return answer("stats", cube, f"--box=:,:,{z}:{z + 1}", *service.flags)["max"]

        with ThreadPoolExecutor(8) as callers:
            assert list(callers.map(top, range(24))) == list(np.nanmax(VOXELS[:24], axis=(1, 2)))
        assert len(answer("status", *service.flags)["cubes"]) == 1

        write(cube, VOXELS + 100)
        assert top(0) == np.nanmax(VOXELS[0] + 100)
        cube.unlink()
        assert answer("close", "c.fits", *service.flags)["bytes"] == VOXELS.nbytes
        assert answer("status", env={"TERAVOX_SERVER": str(service.flags[1])})["cubes"] == []
        assert "c.fits" in error(1, "close", "c.fits", *service.flags)


def test_a_box_of_a_resident_cube_is_as_if_exported(tmp_path, cube):
    view = ("--azimuth=40", "--elevation=20", "--mode=tf", "--size=150x150")
    wanted = picture(
        tmp_path / "o.png", write(tmp_path / "part.fits", VOXELS[9:31, 20:, 25:45]), *view
    )
    with running_service(tmp_path, "--clients=4") as service:
        got = picture(tmp_path / "o.png", cube, "--box=25:45,20:,9:31", *view, *service.flags)
    assert wanted.max() > 100
    assert abs(got - wanted).max() <= 1


def test_the_job_outlives_a_cube_that_does_not_fit(tmp_path, cube):
    with running_service(tmp_path, "--memory-limit=300kB", "--storage=resident") as service:
        assert "540 kB" in error(1, "stats", cube, *service.flags)
        part = answer("stats", cube, "--box=:,:,:10", *service.flags)
        assert part["count"] == finite(VOXELS[:10]).size


def test_access(tmp_path, cube):
    root = tmp_path / "root"
    root.mkdir()
    (root / "link.fits").symlink_to(cube)
    with running_service(root) as service:
        url = service.flags[1].read_text().strip()
        assert url.startswith("teravox://127.0.0.1:")
        assert service.flags[1].stat().st_mode & 0o777 == 0o600
        assert "denied" in error(3, "status", "--server", url[:-1] + "x")
        for path in (cube, "../c.fits", "link.fits", "../absent.fits"):
            assert "outside" in error(1, "info", path, "--server", url)
        error(1, "info", "absent/../link.fits", "--server", url)
        service.send_signal(signal.SIGTERM)
        assert service.wait(10) == 0
    assert "cannot reach" in error(3, "status", "--server", url)


def test_the_token_stays_out_of_written_files(tmp_path, cube):
    with running_service(tmp_path) as service:
        url = service.flags[1].read_text().strip()
        answer("render", "--server", url, cube, "--size=9x9", "-o", tmp_path / "o.fits")
    assert url[-8:].encode() not in (tmp_path / "o.fits").read_bytes()


def test_a_caller_learns_that_the_service_was_killed(tmp_path, cube):
    with running_service(tmp_path) as service:
        orbit = [TERAVOX, "render", cube, "--orbit=100000", *service.flags]
        with subprocess.Popen(orbit, stderr=subprocess.PIPE) as caller:
            wait_until(lambda: answer("status", *service.flags)["cubes"])
            service.kill()
            assert caller.wait(10) == 3


def test_a_private_service_ends_with_its_parent_and_progress_shows(cube):
    terminal, its_end = pty.openpty()
    orbit = [TERAVOX, "render", cube, "--orbit=100000", "--size=200x200"]
    with subprocess.Popen(orbit, stderr=its_end) as caller:
        assert b"% orbit" in os.read(terminal, 200)
        child = Path(f"/proc/{caller.pid}/task/{caller.pid}/children").read_text().strip()
        caller.kill()

    def has_ended():
        try:
            return ") Z" in Path(f"/proc/{child}/stat").read_text()
        except OSError:
            return True

    wait_until(has_ended, 10)


def test_a_missing_gpu_is_an_error(cube):
    hidden = {"CUDA_VISIBLE_DEVICES": ""}
    assert "needs a GPU" in error(1, "stats", cube, "--backend=cuda", env=hidden)
    assert answer("stats", cube, env=hidden)["backend"] == "cpu"


def test_commands_that_need_a_running_service():
    assert "--server" in error(2, "status")
    assert "not a command" in error(2, "mean")


def test_gpu_check_under_the_emulator():
    command = [
        BUILD / "tests/teravox-gpu-check-emulated",
        "--quick",
        "--cube-size=300k",
        "--frame=50",
    ]
    report = json.loads(subprocess.check_output(command))
    assert (report["passed"], report["failures"], report["cube_bytes"]) == (True, [], 4 * 42**3)
    assert {"copy", "moments", "bracket", "colour_near_x"} < set(report["timings"])


@pytest.mark.skipif(not (BUILD / "bin/teravox-gpu-check").exists(), reason="built without nvcc")
def test_gpu_check_needs_only_glibc():
    libraries = subprocess.check_output(["ldd", BUILD / "bin/teravox-gpu-check"], text=True)
    names = {Path(line.split()[0]).name.split(".so")[0] for line in libraries.splitlines()}
    glibc = {"libc", "libm", "libdl", "librt", "libpthread", "linux-vdso"}
    assert {name for name in names - glibc if not name.startswith("ld-")} == set()


def test_the_command_line_links_neither_mpi_nor_cuda():
    assert "libmpi" not in subprocess.check_output(["ldd", TERAVOX], text=True)
    assert b"cudaMalloc" not in TERAVOX.read_bytes()


@pytest.mark.parametrize(
    ("shape", "packer"),
    [
        ("400,400,400", ""),
        ("5600,5600,2", ""),
        ("400,400,400", "fpack -S"),
        ("400,400,400", "gzip -1c"),
    ],
)
def test_peak_memory_is_little_more_than_the_cube(tmp_path, shape, packer):
    path = tmp_path / "c.fits"
    size = answer("make-cube", "--shape", shape, "-o", path)["bytes"]
    if packer:
        path.write_bytes(subprocess.check_output([*packer.split(), path]))
    with running_service(tmp_path, "--clients=2", "--backend=cpu") as service:
        answer("median", "c.fits", "--mad", *service.flags)
        answer("render", "c.fits", "--mode=tf", "--orbit=2", *service.flags)
        status = Path(f"/proc/{service.pid}/status").read_text()
    path.unlink()
    assert size < 1024 * int(status.split("VmHWM:")[1].split()[0]) < 1.25 * size + 150e6
