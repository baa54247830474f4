"""Eight users ask a server 5,000 things, while its teams are killed, stopped and resized 50 times.

python3 tests/bench/team_soak.py FOLDER [SEED]

It fails on a wrong answer, on any failure but that of a request which lost two teams, and if the
server's memory or descriptors grow. Everything stays on loopback.
"""

import os
import signal
import subprocess
import sys
import threading
import time
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
from scipy import ndimage

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
from cubes import gaussian_noise, header, write
from programs import BUILD, ranks_of, wait_until
from teams import running_host

sys.path.insert(0, str(BUILD / "python"))
import teravox

USERS, REQUESTS, UPSETS = 8, 5000, 50
VOXELS = gaussian_noise(96, 80, 64)
SOFT = ndimage.uniform_filter1d(VOXELS.astype(float), 3, axis=0)[1:-1]
AZIMUTHS = (0, 35, 80, 140)
same = np.testing.assert_array_equal
close = partial(np.testing.assert_allclose, rtol=1e-5, atol=1e-5)


def frame(cube, azimuth):
    return cube.render(azimuth=azimuth, elevation=20, size=(128, 128), range=(0, 5)).astype(int)


class User:
    """Each `ask_` method checks one answer against NumPy, or a frame against a private service."""

    def __init__(self, url_file, frames, seed):
        self.random, self.frames = np.random.default_rng(seed), frames
        self.service = teravox.connect(url_file)
        self.cube, self.soft = (self.service.open(path) for path in ("cube.fits", "@soft"))
        self.own = gaussian_noise(64, 48, 40, seed)
        self.upload = self.service.from_array(self.own, header())

    def box(self):
        starts = self.random.integers(0, 15, 3)
        return tuple(slice(start, start + self.random.integers(8, 25)) for start in starts)

    def ask_statistics(self):
        box = self.box()
        got = self.cube[box].stats()
        same([got["min"], got["max"]], [VOXELS[box].min(), VOXELS[box].max()])
        close(got["mean"], VOXELS[box].mean(dtype=float))

    def ask_median(self):
        box = self.box()
        same(self.cube[box].median().value, np.median(VOXELS[box].astype(float)))

    def ask_histogram(self):
        bins = int(self.random.integers(2, 200))
        same(self.cube.histogram(bins=bins)["counts"], np.histogram(VOXELS.astype(float), bins)[0])

    def ask_spectrum(self):
        y, x = self.random.integers(0, 80, 2)
        same(self.cube[:, y, x].value, VOXELS[:, y, x])

    def ask_masked_sum(self):
        level = np.float32(self.random.uniform(-2, -1))
        got = self.cube.with_mask(self.cube > level * self.cube.unit).sum(axis=0)
        close(got.value, np.where(level < VOXELS, VOXELS, 0).sum(axis=0, dtype=float))

    def ask_frame(self):
        azimuth = self.random.choice(AZIMUTHS)
        assert np.abs(frame(self.cube, azimuth) - self.frames[azimuth]).max() <= 1

    def ask_shared_cube(self):
        box = self.box()
        close(self.soft[1:-1][box].filled_data[:].value, SOFT[box])

    def ask_new_cube(self):
        close(self.cube.smooth(width_z=3)[1:-1].max(axis=0).value, SOFT.max(axis=0))

    def ask_upload(self):
        if self.random.random() < 0.3:
            self.upload = self.service.from_array(self.own, header())
        box = self.box()
        same(self.upload[box].filled_data[:].value, self.own[box])

    def work(self, outcomes, turns):
        kinds = [name for name in dir(self) if name.startswith("ask_")]
        for _ in range(REQUESTS // USERS):
            turns.acquire()
            try:
                getattr(self, self.random.choice(kinds))()
                outcomes.append("right")
            except (AssertionError, teravox.Error) as fault:
                outcomes.append(
                    "lost two teams" if "two teams were lost" in str(fault) else repr(fault)
                )


def upset(host, team, random):
    """Returns the kind of upset, and the new team."""
    kind = random.choice(["kill", "stop", "resize"])
    if kind != "resize":
        victim = random.choice(ranks_of(team) or [team.pid])
        os.kill(victim, signal.SIGKILL if kind == "kill" else signal.SIGSTOP)
        wait_until(lambda: host.status()["clients"] == 0)
    new = host.join(
        int(random.integers(1, 5)), mpi=random.random() < 0.7, stderr=subprocess.DEVNULL
    )
    if kind == "stop" and team.poll() is None:
        # A team of one rank has no other to end it. It wakes to find that it has been dismissed.
        with suppress(ProcessLookupError):
            os.kill(victim, signal.SIGCONT)
    assert team.wait(60) == 0 or kind != "resize"
    return str(kind), new


def server_at_rest(host):
    """Returns its resident megabytes and its descriptors."""
    time.sleep(1)
    now = host.metrics()
    return round(now["process_resident_memory_bytes"] / 1e6, 1), int(now["process_open_fds"])


def main(folder, seed=1):
    teravox.show_progress(False)
    random, outcomes, upsets, sizes = np.random.default_rng(seed), [], Counter(), []
    path, turns = write(folder / "cube.fits", VOXELS), threading.Semaphore(0)
    frames = {azimuth: frame(teravox.open(path), azimuth) for azimuth in AZIMUTHS}
    with running_host(folder, "--client-timeout=3") as host, ThreadPoolExecutor(USERS) as pool:
        team = host.join(2, mpi=True, stderr=subprocess.DEVNULL)
        teravox.open("cube.fits", server=host.flags[1]).smooth(width_z=3, as_="soft")
        users = [User(host.flags[1], frames, 100 * seed + number) for number in range(USERS)]
        working = [pool.submit(user.work, outcomes, turns) for user in users]
        try:
            for number in range(1, UPSETS + 1):
                turns.release(REQUESTS // UPSETS)
                time.sleep(random.uniform(0, 0.3))
                kind, team = upset(host, team, random)
                upsets[kind] += 1
                if number % 10 == 0:
                    wait_until(lambda due=number * REQUESTS // UPSETS: len(outcomes) == due, 120)
                    sizes.append(server_at_rest(host))
                    print(f"{len(outcomes)} requests; MB and descriptors: {sizes[-1]}", flush=True)
        finally:
            turns.release(REQUESTS)
        for one in working:
            one.result()
        reruns = host.metrics()["teravox_request_reruns_total"]
    print(f"Upsets: {dict(upsets)}\nRun again: {reruns:.0f}\nOutcomes: {dict(Counter(outcomes))}")
    # The first fifth warms the allocator up.
    has_grown = sizes[-1][0] > 1.1 * sizes[0][0] or sizes[-1][1] > sizes[0][1]
    return has_grown or not set(outcomes) <= {"right", "lost two teams"}


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])))
