"""Times the loading of a cube in each format, as a ratio to that of its FITS twin.

python3 tests/bench/formats.py FOLDER [CLIENTS [SIDE]]

It fails if a ratio is over 1.5. The files are in the page cache, so that the readers are timed and
not the disk.
"""

import itertools
import shutil
import statistics
import subprocess
import sys
import time
from functools import partial
from pathlib import Path

import numpy as np

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
from cubes import gaussian_noise, header, write
from other_formats import as_casa, as_channel_images, as_hdf5, as_miriad
from programs import answer, running_service

WRITERS = {
    "CASA, in casacore's own tiles": as_casa,
    "CASA, in tiles of 32 x 32 x 32": partial(as_casa, tile=(32, 32, 32)),
    "MIRIAD": as_miriad,
    "HDF5, contiguous": as_hdf5,
    "HDF5, in chunks of 512 x 512": partial(as_hdf5, chunks=(1, 512, 512)),
    "HDF5, in chunks of 64 x 64 x 64": partial(as_hdf5, chunks=(64, 64, 64)),
    "A FITS file for each channel": as_channel_images,
}
SPELLINGS = itertools.count()


def seconds_to_load(path, flags):
    """Includes the headers, since each spelling of a path has them read anew."""
    spelt = f"{path.parent}{'/.' * next(SPELLINGS)}/{path.name}"
    start = time.perf_counter()
    done = answer("stats", spelt, "--box=:1,:1,:1", *flags)
    seconds = time.perf_counter() - start
    assert done["storage"] == "resident"
    assert done["bytes_read"] > 1 << 20
    answer("close", spelt, *flags)
    return seconds


def main(folder, clients=1, side=1024):
    voxels = gaussian_noise(side, side, 128)
    # An image is usually masked beyond the primary beam.
    voxels[:, np.hypot(*np.indices((side, side)) - side / 2) > side / 2] = np.nan
    twin = write(folder / "twin.fits", voxels, header())
    del voxels
    print(f"{side} x {side} x 128 voxels, {clients} clients")
    ratios = []
    with running_service(
        folder, f"--clients={clients}", "--storage=resident", stderr=subprocess.DEVNULL
    ) as service:
        for name, writer in WRITERS.items():
            (folder / "other").mkdir()
            path = writer(twin, folder / "other/image")
            pairs = [
                [seconds_to_load(one, service.flags) for one in (twin, path)] for _ in range(8)
            ][1:]
            of_twin, own = map(statistics.median, zip(*pairs, strict=True))
            ratios.append(own / of_twin)
            print(f"{name:36}{own:7.3f} s, and FITS {of_twin:.3f} s: {ratios[-1]:.2f}", flush=True)
            shutil.rmtree(folder / "other")
    twin.unlink()
    return max(ratios) > 1.5


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])))
