"""Times cross-matches of 20 million rows each: finding the pairs, and writing them to a file.

python3 tests/bench/large_match.py [--rows N] [--runs N] [--names]
The cost of writing is what -o adds to the whole command, as a multiple of the command without it.
It needs GNU time.
"""

import argparse
import os
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
from astropy.table import Table

sys.path.insert(0, str(Path(__file__).parents[1] / "end_to_end"))
from programs import TERAVOX, answer


def write_catalogues(folder, rows, with_names):
    """Half of B lies within 0.4 arcsec of a row of A, and the two are in unrelated orders."""
    rng = np.random.default_rng(1)
    ra, dec = rng.uniform(0, 360, (2, rows)), np.degrees(np.arcsin(rng.uniform(-1, 1, (2, rows))))
    twins = rng.permutation(rows)[: rows // 2]
    ra[1, ::2], dec[1, ::2] = ra[0, twins], dec[0, twins] * (1 - 1e-6)
    for index, name in enumerate("ab"):
        table = Table({"ra": ra[index], "dec": dec[index]})
        if with_names:
            table["id"] = rng.integers(0, 2**62, rows)
            table["name"] = np.char.add(b"J", np.arange(rows).astype("S10"))
        table.write(folder / f"{name}{rows}.fits")
    return ["xmatch", folder / f"a{rows}.fits", folder / f"b{rows}.fits", "--radius=1arcsec"]


def measured(words, output=None):
    """Seconds by the clock, seconds of CPU time and peak megabytes, with the private service's."""
    start = time.monotonic()
    # This process is large, and a child's peak would start from its size.
    with subprocess.Popen(
        [
            "/usr/bin/time",
            "--format=%U %S %M",
            TERAVOX,
            *words,
            *(["-o", output] if output else []),
        ],
        stdout=subprocess.DEVNULL,
        stderr=subprocess.PIPE,
        text=True,
    ) as process:
        report = process.stderr.read()
    seconds = time.monotonic() - start
    assert process.returncode == 0, report
    if output:
        output.unlink()
    user, system, kilobytes = map(float, report.split()[-3:])
    return seconds, user + system, kilobytes * 1024 / 1e6


def compare_writing(words, folder, runs):
    outputs = {"finding": None, "FITS": folder / "pairs.fits", "CSV": folder / "pairs.csv"}
    rounds = [[measured(words, output) for output in outputs.values()] for _ in range(runs)]
    figures = np.median(rounds, axis=0)
    for name, (seconds, cpu, megabytes), added in zip(
        outputs, figures, figures / figures[0] - 1, strict=True
    ):
        ratios = f"; writing costs {added[0]:.2f} and {added[1]:.2f} times finding"
        print(f"  {name:8}{seconds:6.2f} s, {cpu:6.2f} s of CPU, {megabytes:5.0f} MB", end="")
        print(ratios if outputs[name] else "", flush=True)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=20_000_000)
    parser.add_argument("--runs", type=int, default=5)
    parser.add_argument("--names", action="store_true", help="also carry an id and a name")
    given = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        small, large = (
            write_catalogues(folder, rows, given.names) for rows in (given.rows // 10, given.rows)
        )
        os.sync()
        print(f"{answer(*large)['pairs']:,} pairs", end="; ")
        times = np.median([(measured(small), measured(large)) for _ in range(given.runs)], axis=0)
        growth = times[1, 0] / times[0, 0]
        print(f"finding them takes {growth:.1f} times as long as with a tenth of the rows")
        for limit in ([], ["--memory-limit=200MB"]):
            print(*limit or ["in memory"])
            compare_writing(large + limit, folder, given.runs)


main()
