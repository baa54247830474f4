"""Times a frame through a joined team, as a ratio to its time under plain mpirun.

python3 tests/bench/team_frames.py FOLDER [CLIENTS [SIDE]]

The two services hold the same cube, and take turns. It fails if a ratio is over 1.15.
"""

import statistics
import subprocess
import sys
from pathlib import Path

sys.path.insert(0, str(Path(__file__).resolve().parent.parent / "end_to_end"))
from programs import answer, running_service
from teams import running_host

LOOKS = {
    "Maximum intensity": ("--mode=mip",),
    "Transfer function": ("--mode=tf",),
    "A preview of 256 x 256": ("--mode=mip", "--size=256x256", "--preview=4"),
}


def main(folder, clients=2, side=512):
    cube = folder / "bench.fits"
    answer("make-cube", f"--shape={side},{side},{side}", "-o", cube, "--overwrite")
    (folder / "plain").mkdir(exist_ok=True)
    ratios = []
    with (
        running_host(folder) as host,
        running_service(
            folder / "plain", "--root", folder, ranks=clients + 1, stderr=subprocess.DEVNULL
        ) as plain,
    ):
        host.join(clients, mpi=True)
        for name, look in LOOKS.items():
            orbit = ("render", cube, "--orbit=12", "--elevation=20", *look)
            pairs = [
                [
                    statistics.mean(answer(*orbit, *service.flags)["frame_ms"])
                    for service in (plain, host)
                ]
                for _ in range(12)
            ][1:]
            of_plain, of_team = map(statistics.median, zip(*pairs, strict=True))
            ratios.append(of_team / of_plain)
            print(
                f"{name:24}{of_team:6.1f} ms, and under mpirun {of_plain:.1f} ms: {ratios[-1]:.2f}"
            )
    cube.unlink()
    return max(ratios) > 1.15


if __name__ == "__main__":
    sys.exit(main(Path(sys.argv[1]).resolve(), *map(int, sys.argv[2:])))
