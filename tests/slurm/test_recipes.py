"""The recipes that Teravox ships, under a real Slurm."""

import shlex
import subprocess
from pathlib import Path

import pytest
from cubes import gaussian_noise, write
from programs import answer, wait_until
from teams import running_host

SCRIPTS = Path(__file__).parents[2] / "scripts"
SIZE = ("--nodes=1", "--gpus-per-node=2")
VOXELS = gaussian_noise(60, 50, 40)


def output(*words):
    return subprocess.check_output(words, text=True).strip()


def jobs(state):
    return output("squeue", "--noheader", f"--states={state}", "--format=%i").split()


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write(tmp_path / "cube.fits", VOXELS)
    yield
    output("scancel", "--user=root")
    wait_until(lambda: jobs("PENDING,RUNNING,COMPLETING") == [])


@pytest.mark.parametrize("state", ["COMPLETED", "CANCELLED", "TIMEOUT"])
def test_the_plain_batch_script(tmp_path, state):
    job = output("sbatch", "--parsable", *SIZE, "--time=1", SCRIPTS / "teravox.slurm", tmp_path)
    url_file = tmp_path / f"teravox-{job}.url"
    wait_until(url_file.exists, 60)
    stats = answer("stats", "cube.fits", "--server", url_file)
    assert (stats["max"], stats["clients"]) == (VOXELS.max(), 2)
    if state == "COMPLETED":
        answer("shutdown", "--server", url_file)
    elif state == "CANCELLED":
        output("scancel", job)
    wait_until(lambda: job in jobs(state), 150)
    assert not url_file.exists()


def launch(tmp_path, *options):
    words = (
        SCRIPTS / "submit_team.sh",
        *SIZE,
        *options,
        SCRIPTS / "teravox-team.slurm",
        tmp_path / "join.url",
    )
    return running_host(tmp_path, "--launch", shlex.join(map(str, words)))


def test_a_server_outlives_a_time_limit_and_a_scancel(tmp_path):
    with launch(tmp_path, "--time=1") as host:
        answer("smooth", "cube.fits", "--width-z=3", "--as=soft", *host.flags)
        wanted = answer("median", "@soft", *host.flags)["median"]

        def ask_until_the_end(job, state):
            """Asks without a pause, so that the team ends in the middle of some request."""

            def has_ended():
                got = answer("median", "@soft", "--no-cache", *host.flags)
                assert (got["median"], got["clients"]) == (wanted, 2)
                return job in jobs(state) and jobs("RUNNING")

            wait_until(has_ended, 150)

        ask_until_the_end(*jobs("RUNNING"), "TIMEOUT")
        (second,) = jobs("RUNNING")
        wait_until(lambda: host.status()["generation"] == 2)
        output("scancel", second)
        ask_until_the_end(second, "CANCELLED")
        (third,) = jobs("RUNNING")
        wait_until(lambda: host.status()["generation"] == 3)
        answer("shutdown", *host.flags)
        assert host.process.wait(30) == 0
        wait_until(lambda: third in jobs("COMPLETED"))


def test_a_queued_team_is_cancelled_with_its_server(tmp_path):
    with launch(tmp_path, "--hold"):
        wait_until(lambda: jobs("PENDING"))
        (job,) = jobs("PENDING")
    wait_until(lambda: job in jobs("CANCELLED"))
