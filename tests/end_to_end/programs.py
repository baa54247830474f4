"""Runs the built programs as a user would."""

import json
import os
import subprocess
import time
from contextlib import contextmanager
from pathlib import Path

import numpy as np
from astropy.io import fits
from PIL import Image

BUILD = Path(os.environ.get("TERAVOX_BUILD", "build")).resolve()
TERAVOX = BUILD / "bin/teravox"
SERVER = BUILD / "bin/teravox-server"
EMULATED_SERVER = BUILD / "tests/teravox-server-emulated"
if "TERAVOX_SERVER_PROGRAM" in os.environ:
    SERVER = Path(os.environ["TERAVOX_SERVER_PROGRAM"])
    EMULATED_SERVER = Path(f"{SERVER}-emulated")
# With two cards, a service of three clients has both a shared card and one of its own.
ON_EMULATED_GPU = {"TERAVOX_SERVER_PROGRAM": str(EMULATED_SERVER), "TERAVOX_EMULATED_CARDS": "2"}
MPIRUN = ["mpirun", "--allow-run-as-root", "--oversubscribe", "--bind-to", "none"]
MPIRUN += ["--mca", "oob_tcp_if_include", "lo", "--mca", "btl_tcp_if_include", "lo"]


def run(*words, env=None, **options):
    inherited = {name: value for name, value in os.environ.items() if name != "TERAVOX_SERVER"}
    command = [TERAVOX, *map(str, words)]
    options = {"capture_output": True, "text": True, "errors": "replace", "timeout": 120} | options
    return subprocess.run(command, env=inherited | (env or {}), check=False, **options)


def answer(*words, **options):
    done = run(*words, "--json", **options)
    assert done.returncode == 0, done.stderr
    return json.loads(done.stdout)


def error(status, *words, **options):
    """The one line that a refused command prints."""
    done = run(*words, **options)
    assert (done.returncode, done.stdout) == (status, ""), done.stderr
    lines = [line for line in done.stderr.splitlines() if "warning:" not in line]
    assert len(lines) == 1, done.stderr
    return lines[0]


def written_fits(path, *words, **options):
    """The HDUs of a command's output, which must satisfy fitsverify."""
    answer(*words, "-o", path, "--overwrite", **options)
    verdict = subprocess.run(["fitsverify", path], capture_output=True, text=True, check=False)
    assert "0 warning(s) and 0 error(s)" in verdict.stdout, verdict.stdout + verdict.stderr
    return fits.HDUList.fromstring(path.read_bytes())


def picture(path, *words, **options):
    """RGB levels, bottom row first."""
    answer("render", *words, "-o", path, "--overwrite", **options)
    return np.asarray(Image.open(path), dtype=int)[::-1]


def wait_until(condition, seconds=30):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.02)


def ranks_of(launcher):
    tasks = Path(f"/proc/{launcher.pid}/task").iterdir()
    children = [int(pid) for task in tasks for pid in (task / "children").read_text().split()]

    def rank(pid):
        return int(
            Path(f"/proc/{pid}/environ")
            .read_bytes()
            .split(b"OMPI_COMM_WORLD_RANK=")[1]
            .split(b"\0")[0]
        )

    return sorted(children, key=rank)


@contextmanager
def running_service(folder, *options, ranks=0, btl="self,vader", program=SERVER, **how):
    """Yields the process, with the options that reach it as `flags`."""
    url_file = folder / "run.url"
    launcher = [*MPIRUN, "--mca", "btl", btl, "-np", str(ranks)] if ranks else []
    command = [*launcher, program, "--root", folder, "--url-file", url_file, *map(str, options)]
    with subprocess.Popen(command, stdin=subprocess.DEVNULL, **how) as process:
        try:
            wait_until(lambda: url_file.exists() or process.poll() is not None, 60)
            assert process.poll() is None
            process.flags = ("--server", url_file)
            yield process
        finally:
            process.terminate()


# Three clients cut a cube of many channels along z, and the small limit makes a streamed one take
# many rounds.
SERVICES = {
    "one": (("--clients=1",), None),
    "three": (("--clients=3",), None),
    "streamed": (("--clients=3", "--storage=streamed", "--memory-limit=1MB"), None),
    "emulated": (("--clients=3",), ON_EMULATED_GPU),
}


def made_on(kind, path, *words):
    """The HDUs that a command writes on one of SERVICES."""
    options, env = SERVICES[kind]
    return written_fits(path, *words, *options, env=env)
