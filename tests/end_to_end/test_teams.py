"""What a server keeps when it loses its clients, and who may join it."""

import os
import shlex
import signal
import socket
import struct
import subprocess
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError
from urllib.parse import urlsplit
from urllib.request import ProxyHandler, build_opener

import numpy as np
import pytest
from astropy.io import fits
from cubes import gaussian_noise, header, write
from programs import (
    EMULATED_SERVER,
    SERVER,
    TERAVOX,
    answer,
    error,
    picture,
    ranks_of,
    run,
    running_service,
    wait_until,
    written_fits,
)
from prometheus_client.parser import text_string_to_metric_families
from teams import metrics_in, running_host
from wire_calls import connection_to, messages

VOXELS = gaussian_noise(60, 50, 40)
# This takes minutes.
SLOW = ("smooth", "@noise", "--weights-z=" + ",".join("1" * 399), "--fwhm-xy=120", "--as=slow")


@pytest.fixture
def host(tmp_path):
    write(tmp_path / "cube.fits", VOXELS)
    with running_host(tmp_path) as running:
        yield running


def refusal_of(*options, program=SERVER):
    done = subprocess.run(
        [program, *options], capture_output=True, text=True, timeout=60, check=False
    )
    return done.returncode, done.stderr


def is_smoothing(host):
    return any("smooth" in work["activity"] for work in host.status()["work"])


def is_running(pid):
    path = Path(f"/proc/{pid}/stat")
    return path.exists() and path.read_text().rpartition(") ")[2][0] != "Z"


def test_a_team_of_another_build_is_refused(host):
    status, message = refusal_of("--join", host.join_file, program=EMULATED_SERVER)
    assert (status, "another build" in message) == (3, True)


@pytest.mark.parametrize("mpi", [False, True])
def test_a_team_draws_as_a_private_service_does(tmp_path, host, mpi):
    host.join(3, mpi=mpi)
    for look in (("--mode=mip",), ("--mode=tf", "--compositor=smc-bs")):
        view = (*look, "--size=120x90", "--azimuth=40", "--elevation=25")
        np.testing.assert_array_equal(
            picture(tmp_path / "a.png", "cube.fits", *view, *host.flags),
            picture(tmp_path / "b.png", tmp_path / "cube.fits", *view, "--clients=3"),
        )


def test_a_chain_of_derived_cubes_outlives_its_parents_and_teams(tmp_path, host):
    team = host.join(2)
    answer("smooth", "cube.fits", "--width-z=3", "--as=a", *host.flags)
    answer("calc", "2 * a", "a=@a", "--as=a", "--overwrite", *host.flags)
    answer("contsub", "@a", "--as=b", *host.flags)
    answer("close", "@a", *host.flags)
    before = written_fits(tmp_path / "out.fits", "export", "@b", *host.flags)[0].data
    host.kill(team)
    assert [(one["name"], one["storage"]) for one in host.status()["cubes"]] == [
        ("@b", "to be made again")
    ]
    host.join(3)
    after = written_fits(tmp_path / "out.fits", "export", "@b", *host.flags)[0].data
    np.testing.assert_array_equal(after, before)


def test_a_source_that_has_changed_is_reported(tmp_path, host):
    team = host.join()
    answer("smooth", "cube.fits", "--width-z=3", "--as=soft", *host.flags)
    host.kill(team)
    write(tmp_path / "cube.fits", VOXELS + 1)
    host.join()
    message = error(1, "stats", "@soft", *host.flags)
    assert all(words in message for words in ("@soft", "cube.fits", "has changed"))
    assert answer("stats", "cube.fits", *host.flags)["max"] == (VOXELS + 1).max()


def test_an_ancestor_that_is_read_twice_is_made_once(host):
    """Otherwise this would take 2 ** 24 smoothings."""
    host.join()
    answer("smooth", "cube.fits", "--box=:8,:8,:8", "--width-z=3", "--as=c", *host.flags)
    for _ in range(24):
        answer("smooth", "@c", "--width-z=3", "--as=s", "--overwrite", *host.flags)
        answer("calc", "a - b / 9", "a=@c", "b=@s", "--as=c", "--overwrite", *host.flags)
    before = answer("median", "@c", *host.flags)["median"]
    host.join(3)
    assert answer("median", "@c", *host.flags)["median"] == before
    assert [one["name"] for one in host.status()["cubes"] if one["bytes"]] == [
        "cube.fits",
        "@s",
        "@c",
    ]


def test_a_recipe_finds_no_input_that_it_did_not_have(tmp_path, host):
    host.join()
    in_extension = fits.HDUList([fits.PrimaryHDU(), fits.ImageHDU(VOXELS, header(), name="SCI")])
    in_extension.writeto(tmp_path / "a.fits")
    answer("calc", "a + b", "a=a.fits", "b=cube.fits", "--hdu=SCI", "--as=sum", *host.flags)
    in_extension.writeto(tmp_path / "cube.fits", overwrite=True)
    host.join()
    assert "has changed" in error(1, "stats", "@sum", *host.flags)


def test_copies_of_uploads_share_one_file_and_give_their_room_back(host):
    host.join()
    descriptors = Path(f"/proc/{host.process.pid}/fd")
    with connection_to(host.flags[1]) as connection:
        before = set(descriptors.iterdir())
        for name in range(20):
            upload = messages.UploadRequest(shape=VOXELS.shape[::-1], keep_as=b"u%d" % name)
            connection.call(upload, parts=[VOXELS.tobytes()])
        (copies,) = (path for path in set(descriptors.iterdir()) - before if path.is_file())
        for name in range(19):
            connection.call(messages.CloseRequest(path=b"@u%d" % name))
        wait_until(lambda: copies.stat().st_blocks * 512 < 2 * VOXELS.nbytes)
    host.join(3)
    assert answer("stats", "@u19", *host.flags)["max"] == VOXELS.max()


def test_an_upload_outlives_the_team_that_took_half_of_it(tmp_path, host):
    team = host.join()

    def parts():
        for z, channel in enumerate(VOXELS):
            if z == 30:
                host.kill(team)
                host.join(3)
            yield channel.tobytes()

    with connection_to(host.flags[1]) as connection:
        connection.call(
            messages.UploadRequest(shape=VOXELS.shape[::-1], keep_as=b"sent"), parts=parts()
        )
    for clients in (1, 2):
        host.join(clients)
        np.testing.assert_array_equal(
            written_fits(tmp_path / "out.fits", "export", "@sent", *host.flags)[0].data, VOXELS
        )


@pytest.mark.parametrize("clients", [2, 3])
def test_a_long_result_goes_on_where_it_was_cut_off(tmp_path, host, clients):
    voxels = gaussian_noise(512, 512, 80)
    write(tmp_path / "large.fits", voxels)
    team, received = host.join(2), []

    def take(part):
        received.append(messages.ImagePart.FromString(part).values)
        if len(received) == 1:
            host.kill(team)
            host.start_team(clients)

    with connection_to(host.flags[1]) as connection:
        connection.call(messages.ExportRequest(cube={"path": b"large.fits"}), on_part=take)
    assert b"".join(received) == voxels.tobytes()
    assert host.metrics()["teravox_request_reruns_total"] == 1


def test_a_request_fails_after_two_losses_and_not_after_replacements(host):
    team = host.join()
    answer("make-noise", "--shape=400,400,200", "--as=noise", *host.flags)
    with ThreadPoolExecutor() as pool:
        slow = pool.submit(run, *SLOW, *host.flags)
        for is_lost in (False, True, False, True):
            wait_until(lambda: is_smoothing(host))
            assert not slow.done()
            if is_lost:
                host.kill(team)
            before, team = team, host.join()
            assert before.wait(30) == (-signal.SIGKILL if is_lost else 0)
        assert (slow.result().returncode, "two teams were lost" in slow.result().stderr) == (
            3,
            True,
        )
    assert answer("stats", "@noise", *host.flags)["count"] == 400 * 400 * 200
    counts = host.metrics()
    assert [
        counts[f'teravox_teams_ended_total{{cause="{cause}"}}'] for cause in ("lost", "replaced")
    ] == [2, 2]


def test_a_waiting_command_says_so_and_can_be_cancelled(host):
    command = [TERAVOX, "stats", "cube.fits", *host.flags]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as waiting:
        assert "waiting for clients" in waiting.stderr.readline()
        assert answer("info", "cube.fits", *host.flags)["shape"] == [60, 50, 40]
        waiting.send_signal(signal.SIGINT)
    wait_until(lambda: host.status()["work"] == [])


@pytest.mark.parametrize("rank", [0, 1])
def test_a_busy_rank_stays_and_a_stopped_one_is_lost(tmp_path, rank):
    with running_host(tmp_path, "--client-timeout=3") as host:
        team = host.join(2, mpi=True, stderr=subprocess.PIPE, text=True)
        answer("make-noise", "--shape=400,400,200", "--as=noise", *host.flags)
        with subprocess.Popen([TERAVOX, *SLOW, *host.flags]) as slow:
            time.sleep(5)
            assert (host.status()["clients"], is_smoothing(host)) == (2, True)
            ranks = ranks_of(team)
            os.kill(ranks[rank], signal.SIGSTOP)
            wait_until(lambda: host.status()["clients"] == 0)
            slow.kill()
        assert f"rank {rank} was silent for 3 s" in team.communicate(timeout=30)[1]
        wait_until(lambda: not any(map(is_running, ranks)))


def test_a_team_ends_when_its_server_dies(host):
    team = host.join(stderr=subprocess.PIPE, text=True)
    host.process.kill()
    assert ("lost the service" in team.communicate(timeout=30)[1], team.returncode) == (True, 3)


def test_only_the_join_token_joins_and_it_does_nothing_else(host):
    host.join()
    of_team, of_user = (
        urlsplit(path.read_text().strip()) for path in (host.join_file, host.flags[1])
    )
    for url, cause in (
        (of_team._replace(query=of_user.query), "access denied"),
        (of_team._replace(query=""), "access denied"),
        (of_user, "for users"),
    ):
        status, message = refusal_of("--join", url.geturl())
        assert (status, cause in message) == (3, True), message
    assert "for teams" in error(3, "status", "--server", host.join_file)
    assert "denied" in error(
        3, "status", "--server", of_user._replace(query=of_team.query).geturl()
    )
    assert (host.status()["generation"], host.status()["clients"]) == (1, 2)
    assert of_team.query.split("=")[1] not in host.log_file.read_text()


def test_junk_on_the_join_port_harms_nothing(host):
    host.join()
    url, random = urlsplit(host.join_file.read_text().strip()), np.random.default_rng(1)
    junk = [b"", b"GET / HTTP/1.0\r\n\r\n", b"\xff" * 4, b"\0" * 4]
    junk += [struct.pack(">I", length) + random.bytes(length) for length in range(1, 900, 30)]
    links = [socket.create_connection((url.hostname, url.port)) for _ in junk]
    for link, words in zip(links, junk, strict=True):
        link.sendall(words)
    assert answer("stats", "cube.fits", *host.flags)["max"] == VOXELS.max()
    host.join(3)
    assert (host.status()["generation"], host.status()["clients"]) == (2, 3)
    for link in links:
        link.close()


def test_a_team_joins_over_tls(tmp_path):
    write(tmp_path / "cube.fits", VOXELS)
    with running_host(tmp_path, "--tls", "cube.fits") as host:
        url = host.join_file.read_text().strip()
        other = url[: url.index("sha256=")] + "sha256=" + "0" * 64
        assert "another certificate" in refusal_of("--join", other)[1]
        host.join()
        wait_until(lambda: [one["name"] for one in host.status()["cubes"]] == ["cube.fits"])


def test_a_launch_that_fails_waits_ever_longer(tmp_path):
    with running_host(tmp_path, "--launch", "exit 7") as host:
        wait_until(lambda: "again in 2 s" in host.log_file.read_text())
        lines = [line for line in host.log_file.read_text().splitlines() if "status 7" in line]
        assert [line.split()[-2] for line in lines[:3]] == ["0.5", "1", "2"]


def test_a_launched_team_that_dies_at_once_counts_as_a_failure(tmp_path):
    team = shlex.join(map(str, ("timeout", "-sKILL", "1", SERVER, "--join", tmp_path / "join.url")))
    with running_host(tmp_path, "--launch", team) as host:
        wait_until(lambda: "again in 1 s" in host.log_file.read_text())


@pytest.mark.parametrize("ending", [signal.SIGTERM, signal.SIGKILL])
def test_what_was_launched_ends_with_the_server(tmp_path, ending):
    note = tmp_path / "pid"
    with running_host(
        tmp_path, "--launch", f"sleep 300 & echo $! >{shlex.quote(str(note))}; wait"
    ) as host:
        wait_until(lambda: note.exists() and note.read_text())
        host.process.send_signal(ending)
        wait_until(lambda: not is_running(int(note.read_text())))


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (("--launch=true",), "needs --join-file"),
        (("--join-file=j", "--clients=2"), "for a team"),
        (("--join=j", "--root=."), "for the server"),
        (("--join-file=j", "--url-file=./j"), "must differ"),
    ],
)
def test_options_of_the_other_role_are_refused(options, cause):
    status, message = refusal_of(*options)
    assert (status, cause in message) == (2, True), message


def test_metrics_over_http(tmp_path):
    write(tmp_path / "cube.fits", VOXELS)
    with (
        (tmp_path / "log").open("w") as log,
        running_service(
            tmp_path, "--clients=1", "--metrics-listen=127.0.0.1:0", stderr=log
        ) as service,
    ):
        for path in ("cube.fits", "cube.fits", "absent.fits"):
            run("stats", path, *service.flags)
        address = (tmp_path / "log").read_text().split("metrics on ")[1].split()[0]
        fetch = build_opener(ProxyHandler({})).open
        text = fetch(address).read().decode()
        with pytest.raises(HTTPError, match="404"):
            fetch(address + "/more")
        used = answer("status", *service.flags)["memory"]["used"]
    kinds = {family.name: family.type for family in text_string_to_metric_families(text)}
    assert (kinds["teravox_requests"], kinds["teravox_request_duration_seconds"]) == (
        "counter",
        "histogram",
    )
    assert "unknown" not in kinds.values()
    wanted = {
        'teravox_requests_total{request="Stats",outcome="answered"}': 2,
        'teravox_requests_total{request="Stats",outcome="refused"}': 1,
        'teravox_request_duration_seconds_bucket{request="Stats",le="300"}': 3,
        'teravox_cubes{storage="resident"}': 1,
        "teravox_cube_memory_bytes": used,
        "teravox_clients": 1,
    }
    assert wanted.items() <= metrics_in(text).items()
    assert "cube.fits" not in text
