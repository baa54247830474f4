"""No processing command takes more memory than its inputs, its output and an eighth more."""

import shlex
from pathlib import Path

import pytest
from programs import answer, running_service

# This allows for the program itself, and for the buffers whose size does not follow the cube's.
FIXED_BYTES = 90e6


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("memory")
    # Two clients cut this along z, so that they must exchange whole spectra.
    answer("make-cube", "--shape=400,400,420", "-o", folder / "a.fits")
    answer("export", folder / "a.fits", "--box=30:,:380,7:", "-o", folder / "b.fits")
    yield folder
    for cube in folder.glob("*.fits"):
        cube.unlink()


@pytest.mark.parametrize(
    "command",
    [
        "calc 'a - b' a=a.fits b=b.fits --as=out",
        "contsub a.fits --as=out",
        "smooth a.fits --to-beam=60arcsec --as=out",
        "regrid a.fits --channel-width=9km/s --as=out",
        "regrid a.fits --like=b.fits --as=out",
        "fit a.fits --sigma=0.001 -o out.fits",
    ],
    ids=lambda command: " ".join(command.split()[:3]),
)
def test_peak_memory(folder, command):
    with running_service(folder, "--clients=2", "--backend=cpu") as service:
        answer(*shlex.split(command), *service.flags, cwd=folder)
        cubes = sum(cube["bytes"] for cube in answer("status", *service.flags)["cubes"])
        status = Path(f"/proc/{service.pid}/status").read_text()
    peak = 1024 * int(status.split("VmHWM:")[1].split()[0])
    assert cubes < peak < 1.125 * cubes + FIXED_BYTES
