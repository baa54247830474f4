"""Times each processing command in reads, and measures the memory that it takes.

python3 tests/bench/processing.py FOLDER [CLIENTS [SIDE]]
"""

import re
import shlex
import subprocess
import sys
from pathlib import Path

from astropy.io import fits
from astropy.wcs import WCS

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
from programs import answer, running_service

JOBS = """calc 'where(b > 0.001, a / b, nan)' a=a.fits b=b.fits
calc 'log10(abs(a))' a=a.fits
convert a.fits --to K
contsub a.fits --order 2 --exclude 100:150
contsub a.fits
smooth a.fits --hanning
smooth a.fits --to-beam 54arcsec,36arcsec,30deg
smooth a.fits --to-beam 60arcsec,18arcsec,30deg
smooth a.fits --to-beam 600arcsec
regrid a.fits --bin 2,2,2
regrid a.fits --channel-width 10km/s
regrid a.fits --like galactic.fits --axes sky
regrid a.fits --like coarse.fits --axes sky
regrid a.fits --like galactic.fits
fit a.fits --sigma 0.001 -o out.fits
fit lines.fits --sigma 0.001 -o out.fits
fit a.fits -o out.fits
moment a.fits --order peak-at -o out.fits
moment a.fits --errors -o out.fits
stats a.fits --region 'circle(256,256,250)' --no-cache"""


def make_cubes(folder, side):
    def make(name, *words):
        answer(*words, "-o", name, "--overwrite", cwd=folder)

    for seed, name in enumerate(("a.fits", "b.fits")):
        make(name, "make-cube", f"--shape={side},{side},{side}", "--seed", seed + 1)
    line = "a + 0.02 * exp(-((z - 50 - x / 2) / (3 + y / 100)) ** 2 / 2)"
    make("lines.fits", "calc", line, "a=a.fits")
    make("galactic.fits", "export", "b.fits")
    with fits.open(folder / "galactic.fits", mode="update") as hdus:
        cards = hdus[0].header
        centre = WCS(cards).celestial.pixel_to_world(side / 2, side / 2).galactic
        cards.update(CTYPE1="GLON-TAN", CTYPE2="GLAT-TAN", CRVAL1=centre.l.deg, CRVAL2=centre.b.deg)
        cards.update(CRPIX3=cards["CRPIX3"] + 0.4, LATPOLE=90)
    make("coarse.fits", "regrid", "galactic.fits", "--bin=3,3,1")


def peak_bytes(service):
    return 1024 * int(Path(f"/proc/{service.pid}/status").read_text().split("VmHWM:")[1].split()[0])


def measure(folder, clients, words):
    """The first time, the best time, that of a read, and the peak memory beyond the cubes."""
    keeps = "-o" not in words and words[0] != "stats"
    output = ["--as=out"] if keeps else ["--overwrite"] * ("-o" in words)
    with running_service(folder, f"--clients={clients}", stderr=subprocess.DEVNULL) as service:
        times = []
        for name in re.findall(r"\b(?:a|b|lines)\.fits", " ".join(words)):
            answer("stats", name, *service.flags)
        for turn in range(5):
            times.append(answer(*words, *output, *service.flags, cwd=folder)["seconds"])
            if turn == 0:
                cubes = answer("status", *service.flags)["cubes"]
                extra = peak_bytes(service) - sum(cube["bytes"] for cube in cubes)
            if keeps:
                answer("close", "@out", *service.flags)
        reads = [answer("stats", "a.fits", "--no-cache", *service.flags) for _ in range(9)]
    return times[0], min(times), min(one["seconds"] for one in reads), extra


def main(folder, clients=1, side=512):
    folder = Path(folder).resolve()
    make_cubes(folder, int(side))
    print("| Command | First, ms | Again, ms | Reads | Other memory, MB |")
    for job in JOBS.splitlines():
        first, best, read, extra = measure(folder, clients, shlex.split(job))
        times = f"{1e3 * first:.0f} | {1e3 * best:.0f} | {best / read:.1f}"
        print(f"| `{job}` | {times} | {extra / 1e6:.0f} |", flush=True)


if __name__ == "__main__":
    main(*sys.argv[1:])
