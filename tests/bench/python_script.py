"""Times one script with spectral-cube and with Teravox, and checks that the numbers agree.

python3 tests/bench/python_script.py FOLDER [SIDE] [--idle-memory]

Each run is a new interpreter. Its imports are left out, and starting the service is counted.

A virtual machine may hand idle memory back to its host, and the first use of such a page then costs
more than all the work on it. So each run of either package first writes and frees ten times the
cube's size. --idle-memory leaves that out.
"""

import json
import os
import subprocess
import sys
import time
import warnings
from importlib import import_module
from pathlib import Path

import astropy.units as u
import numpy as np

BUILD = Path(os.environ.get("TERAVOX_BUILD", "build")).resolve()
WANTED_RATIO = 20
ROUNDS = 3


def script(spectral_cube, path):
    cube = spectral_cube.read(path)
    cube.allow_huge_operations = True
    radio = cube.with_spectral_unit(u.km / u.s, velocity_convention="radio")
    ends = radio.spectral_axis[[len(cube) // 16, -len(cube) // 16]]
    line = radio.spectral_slab(*ends)
    noise = line.mad_std()
    bright = line.with_mask(line > 4 * noise)
    return noise, *(bright.moment(order=order) for order in (0, 1, 2))


def timed_run(package, path, wakes_memory):
    warnings.simplefilter("ignore")
    spectral_cube = import_module(package).SpectralCube
    if wakes_memory:
        np.ones(10 * path.stat().st_size, np.uint8)
    start = time.perf_counter()
    results = script(spectral_cube, path)
    print(time.perf_counter() - start)
    np.savez(path.with_name(f"{package}.npz"), *(np.asarray(one.value, float) for one in results))


def differences(folder):
    """The greatest difference of each result, as a share of its greatest value."""
    ours, theirs = (np.load(folder / f"{name}.npz") for name in ("teravox", "spectral_cube"))
    for name in theirs:
        assert np.array_equal(np.isnan(ours[name]), np.isnan(theirs[name])), "the blanks differ"
        yield float(np.nanmax(abs(ours[name] - theirs[name])) / np.nanmax(abs(theirs[name])))


def main(flags, folder, side=512):
    path = Path(folder, f"survey-{side}.fits").resolve()
    if not path.exists():
        shape = f"--shape={side},{side},{side}"
        subprocess.run([BUILD / "bin/teravox", "make-cube", shape, "-o", path], check=True)
    environment = os.environ | {"PYTHONPATH": str(BUILD / "python")}
    seconds = {"teravox": [], "spectral_cube": []}
    for _ in range(ROUNDS):
        for package, times in seconds.items():
            command = [sys.executable, "-B", __file__, "--run", package, path, *flags]
            times.append(round(float(subprocess.check_output(command, env=environment)), 3))
    ratio = np.median(seconds["spectral_cube"]) / np.median(seconds["teravox"])
    apart = dict(
        zip(("noise", "moment 0", "moment 1", "moment 2"), differences(path.parent), strict=True)
    )
    print(
        json.dumps({"seconds": seconds, "ratio": round(ratio, 1), "differences": apart}, indent=2)
    )
    return 0 if ratio >= WANTED_RATIO and max(apart.values()) < 1e-5 else 1


if __name__ == "__main__":
    given = [word for word in sys.argv[1:] if word == "--idle-memory"]
    words = [word for word in sys.argv[1:] if word not in given]
    if words[0] == "--run":
        timed_run(words[1], Path(words[2]), wakes_memory=not given)
    else:
        sys.exit(main(given, *words))
