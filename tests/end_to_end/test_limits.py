"""Secrets, files that must not be lost, limits on memory, stopped ranks and launchers."""

import gzip
import json
import os
import shutil
import signal
import subprocess
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pytest
from astropy.io import fits
from astropy.table import Table
from cubes import gaussian_noise, write
from programs import (
    MPIRUN,
    SERVER,
    TERAVOX,
    answer,
    error,
    ranks_of,
    run,
    running_service,
    wait_until,
)
from scipy.spatial import cKDTree

VOXELS = gaussian_noise(20, 20, 20)


@pytest.fixture
def cube(tmp_path):
    return write(tmp_path / "c.fits", VOXELS)


def refusal_of_server(*words, **options):
    done = subprocess.run(
        [SERVER, *words], capture_output=True, text=True, timeout=60, check=False, **options
    )
    assert done.returncode in (1, 2)
    return done.stderr


def peak_megabytes(process):
    with open(f"/proc/{process.pid}/status") as status:
        return next(int(line.split()[1]) for line in status if line.startswith("VmHWM")) / 1000


def test_no_request_reads_a_token_and_no_message_shows_one(tmp_path):
    guest = ("--server", tmp_path / "guest.url")
    with (
        (tmp_path / "log").open("w") as log,
        running_service(tmp_path, "--guest-url-file", guest[1], stderr=log),
    ):
        url = (tmp_path / "run.url").read_text().strip()
        token = parse_qs(urlsplit(url).query)["token"][0]
        (tmp_path / "copy.gz").write_bytes(gzip.compress(url.encode("utf-16")))
        (tmp_path / "late.csv").write_text("ra,dec,note\n" + "1,2,x\n" * 300_000 + f"1,2,{token}\n")
        (tmp_path / "other.out").write_text("started\nteravox://node:1/?token=0123456789abcdef\n")
        for name in ("run.url", "copy.gz", "late.csv", "other.out"):
            assert "holds a service's token" in error(
                1, "xmatch", name, name, "--radius=1mas", *guest
            )
        for words in (("stats", url, *guest), ("stats", token, *guest), ("status", url)):
            done = run(*words)
            assert done.returncode != 0 and token not in done.stderr
    assert token not in (tmp_path / "log").read_text()


def test_only_a_url_file_is_replaced_by_one(tmp_path, cube):
    (tmp_path / "notes").write_text("teravox://node:1/?token=0123 was yesterday's\n")
    for path in (cube, tmp_path / "notes"):
        before = path.read_bytes()
        for option in ("--url-file", "--guest-url-file"):
            assert "not a URL file" in refusal_of_server(option, path)
        assert path.read_bytes() == before
    (tmp_path / "link").symlink_to("run.url")
    assert "must differ" in refusal_of_server(
        "--url-file=run.url", "--guest-url-file=link", cwd=tmp_path
    )
    (tmp_path / "guest.url").touch(0o644)
    with running_service(tmp_path, "--guest-url-file", tmp_path / "guest.url"):
        assert (tmp_path / "guest.url").stat().st_mode & 0o777 == 0o600


def test_outputs_are_distinct_and_keep_their_mode(tmp_path, cube):
    (tmp_path / "here").symlink_to(tmp_path)
    words = ("find", cube, "-o", tmp_path / "x.fits", "--overwrite")
    assert "same file" in error(2, *words, "--mask-out", tmp_path / "here/x.fits")
    (tmp_path / "x.fits").touch()
    (tmp_path / "x.fits").chmod(0o640)
    answer(*words)
    assert (tmp_path / "x.fits").stat().st_mode & 0o777 == 0o640


def test_a_cube_of_the_same_size_and_date_is_loaded_again(tmp_path, cube):
    other = write(tmp_path / "other.fits", VOXELS + 5)
    shutil.copystat(cube, other)
    with running_service(tmp_path) as service:
        before = answer("stats", cube, *service.flags)["mean"]
        shutil.copy2(other, cube)
        assert answer("stats", cube, *service.flags)["mean"] == pytest.approx(before + 5)


def test_working_memory_keeps_to_the_limit(tmp_path):
    cube = write(tmp_path / "c.fits", gaussian_noise(128, 128, 100))
    picture = ("render", cube, "--mode=tf", "-o", tmp_path / "o.png", "--overwrite")
    with running_service(tmp_path, "--memory-limit=20MB") as service:
        answer(*picture, *service.flags)
        assert "--size" in error(1, *picture, "--size=6000", *service.flags)
        assert "a mesh of" in error(
            1, "isosurface", cube, "--level=0", "-o", tmp_path / "m.ply", *service.flags
        )
        for first in range(6):
            answer(
                "noise",
                cube,
                "--cell=1,1,1",
                "--estimator=std",
                f"--box=:,:,{first}:",
                *service.flags,
            )
        assert peak_megabytes(service) < 250
    assert "--cell" in error(
        1,
        "noise",
        write(cube, gaussian_noise(128, 128, 200)),
        "--cell=1,1,1",
        "--memory-limit=20MB",
    )


def test_a_gzipped_table_behind_a_cube_takes_no_memory(tmp_path):
    table = fits.table_to_hdu(Table({"x": np.zeros(15_000_000)}))
    with gzip.open(tmp_path / "c.fits.gz", "wb", compresslevel=1) as packed:
        fits.HDUList([fits.PrimaryHDU(VOXELS), table]).writeto(packed)
    # A table that was kept would go to the temporary folder, which is missing.
    with running_service(tmp_path, env=os.environ | {"TMPDIR": str(tmp_path / "none")}) as service:
        assert answer("stats", "c.fits.gz", *service.flags)["count"] == VOXELS.size
        assert peak_megabytes(service) < 100


@pytest.mark.parametrize("centre", [(0, 0), (120, 89.98)])
def test_the_nearest_match_in_a_crowd(tmp_path, centre):
    sides = []
    for seed, name in enumerate("ab"):
        ra, dec = np.random.default_rng(seed).normal(centre, 0.005, (100_000, 2)).T
        ra = (centre[0] + (ra - centre[0]) / np.cos(np.radians(centre[1]))) % 360
        dec = np.minimum(dec, 90)
        Table({"ra": ra, "dec": dec}).write(tmp_path / f"{name}.fits")
        ra, dec = np.radians([ra, dec])
        sides.append(
            np.transpose([np.cos(dec) * np.cos(ra), np.cos(dec) * np.sin(ra), np.sin(dec)])
        )
    words = ("xmatch", tmp_path / "a.fits", tmp_path / "b.fits", "--radius=1deg", "--best")
    answer(*words, "-o", tmp_path / "p.fits")
    np.testing.assert_array_equal(
        fits.getdata(tmp_path / "p.fits")["row_b"], cKDTree(sides[1]).query(sides[0])[1]
    )


def test_an_absurd_number_of_pairs_is_refused_at_once(tmp_path):
    Table(np.random.default_rng(1).random((400_000, 2)), names=("ra", "dec")).write(
        tmp_path / "a.fits"
    )
    assert "1.6e+11 pairs" in error(1, "xmatch", *[tmp_path / "a.fits"] * 2, "--radius=2deg")


def test_json_with_very_many_parts_is_refused(tmp_path, cube):
    words = ("render", cube, "--tf", tmp_path / "tf.json", "-o", tmp_path / "o.png")
    (tmp_path / "tf.json").write_text('{"points": [' + "{}," * 1_300_000 + "{}]}")
    assert "point 1" in error(1, *words)
    (tmp_path / "tf.json").write_text(json.dumps(dict.fromkeys(range(200_000), 0)))
    assert "too many keys" in error(1, *words)


def test_the_service_outlives_the_reader_of_its_log(tmp_path, cube):
    with running_service(tmp_path, stderr=subprocess.PIPE) as service:
        service.stderr.close()
        for _ in range(2):
            assert answer("stats", cube, *service.flags)["count"] == VOXELS.size


@pytest.mark.parametrize("clients", [1, 30, 60, 200])
def test_too_few_threads_are_reported(tmp_path, cube, clients):
    """Each thread's stack takes 1 GB of an address space that has room for a few dozen."""
    limited = ["bash", "-c", 'ulimit -s 1000000 -v 50000000 && exec "$@"', "-", TERAVOX]
    done = subprocess.run(
        [*limited, "stats", cube, f"--clients={clients}"],
        capture_output=True,
        text=True,
        timeout=60,
        check=False,
    )
    assert done.returncode == (0 if clients == 1 else 1)
    assert clients == 1 or "cannot start another thread" in done.stderr


@pytest.mark.parametrize("rank", [0, 2])
@pytest.mark.parametrize("command", ["median", "shutdown"])
def test_a_stopped_rank_ends_the_job(tmp_path, cube, rank, command):
    with running_service(
        tmp_path, "--client-timeout=3s", ranks=3, stderr=subprocess.PIPE, text=True
    ) as service:
        stopped = ranks_of(service)[rank]
        os.kill(stopped, signal.SIGSTOP)
        wait_until(lambda: "T (stopped)" in Path(f"/proc/{stopped}/status").read_text())
        done = run(command, *([cube] if command == "median" else []), *service.flags)
        # mpirun resumes a rank just before it kills it, which may be long enough to answer.
        assert done.returncode in ((0, 3) if command == "shutdown" else (3,))
        assert service.wait(60) == 3
        assert "--client-timeout" in service.stderr.read()


def test_a_job_that_is_suspended_whole_goes_on(tmp_path, cube):
    with running_service(tmp_path, "--client-timeout=2s", ranks=3) as service:
        for sign in (signal.SIGSTOP, signal.SIGCONT):
            for rank in ranks_of(service):
                os.kill(rank, sign)
            with pytest.raises(subprocess.TimeoutExpired):
                service.wait(3)
        assert answer("stats", cube, *service.flags)["clients"] == 2


def test_a_caller_gives_up_on_a_stopped_server(tmp_path):
    answer("make-cube", "--shape=900,900,100", "-o", tmp_path / "big.fits")
    with running_service(tmp_path, "--client-timeout=1s") as service:
        command = [TERAVOX, "smooth", "big.fits", "--fwhm-xy=3000", "--as=x", *service.flags]
        with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as caller:
            try:
                wait_until(lambda: "smoothing" in str(answer("status", *service.flags)["work"]))
                with pytest.raises(subprocess.TimeoutExpired):
                    caller.wait(2)
                service.send_signal(signal.SIGSTOP)
                assert caller.wait(60) == 3 and "stopped answering" in caller.stderr.read()
            finally:
                service.kill()


@pytest.mark.parametrize("ranks", [1, 3])
def test_ranks_started_through_pmix_alone_form_one_service(tmp_path, cube, ranks):
    hidden = ["OMPI_COMM_WORLD_SIZE", "OMPI_COMM_WORLD_LOCAL_SIZE", "OMPI_UNIVERSE_SIZE"]
    command = [
        *MPIRUN,
        "--mca",
        "btl",
        "self,vader",
        "-np",
        str(ranks),
        "env",
        *(f"-u{name}" for name in hidden),
    ]
    flags = ("--server", tmp_path / "run.url")
    with subprocess.Popen(
        [*command, SERVER, "--url-file=run.url"], cwd=tmp_path, stdin=subprocess.DEVNULL
    ) as job:
        try:
            wait_until(flags[1].exists, 60)
            assert answer("stats", cube, *flags)["clients"] == max(1, ranks - 1)
            answer("shutdown", *flags)
            assert job.wait(60) == 0
        finally:
            job.terminate()


def test_slurms_variables_without_a_launcher(tmp_path, cube):
    step = os.environ | {"SLURM_STEP_NUM_TASKS": "4", "SLURM_PROCID": "0"}
    with running_service(tmp_path, env=step) as service:
        assert answer("stats", cube, *service.flags)["clients"] == 1
    assert "srun --mpi=pmix" in refusal_of_server(env=step | {"SLURM_PROCID": "2"})
