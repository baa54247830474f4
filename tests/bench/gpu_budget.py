"""Holds the CUDA path to its budgets, without a card. Ends with status 1 if one is exceeded.

    python3 tests/bench/gpu_budget.py [--build FOLDER] [--only kernels|requests] [BINARY]

Registers, occupancy and instructions come from the machine code in BINARY, which must have been
built for sm_80 and sm_90. Launches, waits and bytes come from the emulator in the test build.
"""

import argparse
import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

from machine_code import read_kernels
from request_costs import counted_service

ROOT = Path(__file__).resolve().parent.parent.parent
BLOCK_THREADS = 256
# A multiprocessor's shared memory. Both cards have 65,536 registers and room for 2,048 threads.
SHARED_BYTES = {80: 164 * 1024, 90: 228 * 1024}
PATCHES, RAMPS = 16 * 564 * 4, 16 * 48
LEG_SAMPLES = 16
# At the steepest slope, a block goes through 32 rows of voxels to fill its patches.
STAGED_ROWS = 32


@dataclass
class RayKernel:
    label: str
    shader: str
    sampler: str
    rays: int  # Of each thread.
    budget: int
    shared_bytes: int
    in_plan: tuple


MAXIMUM, COLOUR = "MaximumShader", "ColourShader<false>"
RAY_KERNELS = [
    RayKernel(f"{name}, {view}", shader, sampler, rays, budget, shared + more, (mode, form))
    for name, shader, mode, budget, shared, sharing, separate in [
        ("maximum", MAXIMUM, "mip_instructions", 45, 0, 8, 4),
        ("colour", COLOUR, "tf_instructions", 70, RAMPS, 4, 3),
    ]
    for view, form, sampler, rays, more in [
        ("along y or z, zoomed out", "sharing_rows", f"InPlace<{sharing}, Density 0>", sharing, 0),
        ("along y or z", "separate_rows", f"InPlace<{separate}, Density 1>", separate, 0),
        ("along x, or between planes", "staged", "Staged", 2, PATCHES),
    ]
]

# The kernel, its most instructions for a voxel, its shared memory, and its count in a plan.
STREAMING_KERNELS = {
    "mean and std": ("reduce_summary", 20, 256, "stats_instructions"),
    "histogram": ("count_in_slots<EstimateBin, false>", 40, 4 * 5122, "histogram_instructions"),
    "median's bracket": ("bracket_values", 45, 16720, "median_instructions"),
    "median's digits": ("count_in_slots<FindDigit, false>", 55, 4 * 6144, None),
    "Torben's counts": ("count_around_guess", 20, 256, None),
}

FRAME = "render @cube --size 1000x1000"
FOG = f"{FRAME} --mode tf --range=-4,4000"
# For each service: its cards, the cube's shape, and requests with their budgets in the order of
# COSTS. Each is asked twice, and counted the second time.
COSTS = ("launch", "wait", "stall", "allocation", "upload", "download")
REQUESTS = [
    (
        2,
        "200,200,200",
        [
            ("stats @cube --no-cache", (1, 1, 1, 0, 0, 4e3)),
            ("histogram @cube --range=-4,4", (2, 1, 1, 0, 8e3, 1e4)),
            ("median @cube", (8, 5, 5, 0, 3e5, 1e5)),
            ("moment @cube --order 0", (1, 2, 2, 0, 1e4, 1e6)),
            ("smooth @cube --fwhm-xy 3 --width-z 3 --as soft --overwrite", (5, 3, 3, 3, 4e5, 4e5)),
        ],
    ),
    # With 6.8 million rays, these frames take two strips.
    (
        1,
        "2600,2600,2",
        [
            (f"{FRAME} --z-scale 1", (4, 2, 1, 0, 2e5, 8e6)),
            (f"{FOG} --z-scale 1", (4, 2, 1, 0, 2e5, 32e6)),
        ],
    ),
    # Its rays are just over half a pixel apart, which is as dense as unbundled rays can be.
    (1, "1950,1950,2", [(f"{FRAME} --z-scale 1 --scale 0.51", (2, 1, 1, 0, 2e5, 8e6))]),
    (4, "1200,1200,16", [(f"{FRAME} --azimuth 60 --elevation 20", (2, 1, 1, 0, 2e5, 8e6))]),
]


class Table:
    """Prints rows, and remembers every figure that is beyond its bound."""

    faults = []  # noqa: RUF012 - All tables share them.

    def __init__(self, title, *headings):
        self.width = 58
        print(f"\n{title:<{self.width}}" + "".join(f"{one:>20}" for one in headings))
        self.headings = headings

    def add(self, label, *cells):
        """A cell is None, a figure, or a figure with its least and most."""
        texts = []
        for heading, cell in zip(self.headings, cells, strict=True):
            figure, least, most = cell if isinstance(cell, tuple) else (cell, None, None)
            text = "" if figure is None else f"{figure:.3g}"
            if least is not None or most is not None:
                text += f" ({least if most is None else most:.3g})"
            if (least is not None and figure < least) or (most is not None and figure > most):
                Table.faults.append(f"{label}: {heading} is {text}")
                text = "!" + text
            texts.append(f"{text:>20}")
        print(f"{label:<{self.width}.{self.width}}" + "".join(texts), flush=True)


def occupancy(kernel, shared_bytes, architecture):
    """Registers go to a warp in units of 256, and the system keeps 1 kB for each block."""
    registers = -(-kernel.registers // 8) * 8 * BLOCK_THREADS
    blocks = min(8, 65536 // registers, SHARED_BYTES[architecture] // (shared_bytes + 1024))
    return 100 * blocks * BLOCK_THREADS / 2048


def ray_instructions(kernel, ray):
    """For a sample: in the interior loop, and with its share of all else in a leg."""
    loops = kernel.loops()
    legs = loops[-1]
    # Mixing a sample takes at least four multiply-adds. The general loop is the longer of two.
    sampling = [
        loop
        for loop in legs.inner
        if loop.count("FFMA") >= 4 * ray.rays and not loop.count("STS") and not loop.inner
    ]
    interior = min(sampling, key=lambda loop: loop.count())
    voxels = 2 * (ray.rays + 1) if "Density 0" in ray.sampler else 4 * ray.rays
    loads = interior.count("LDS" if ray.sampler == "Staged" else r"LDG\b")
    assert len(sampling) == 2 and loads >= voxels, f"{kernel.name} has lost its shape"
    staging = sum(loop.count() * STAGED_ROWS for loop in legs.inner if loop.count("LDGSTS"))
    each = interior.count() / ray.rays
    return each, each + (legs.count() + staging) / (LEG_SAMPLES * ray.rays)


def loads_in_flight(loop):
    """The wide loads that come before the loop's first atomic."""
    count = 0
    for one in loop.own:
        if one.opcode.startswith(("ATOM", "RED")):
            break
        count += one.opcode.startswith("LDG.E.128")
    return count


def planned_counts(build):
    machine = ROOT / "tests/released/machine-1.json"
    words = ["plan", "--shape=9,9,9", "--machine", machine, "--memory-bandwidth=1TB", "--json"]
    return json.loads(subprocess.check_output([build / "bin/teravox", *words]))["card"]


def near(planned, counted):
    """A plan may assume a little more than the code has, since compilers differ."""
    return None if planned is None else (planned, 0.97 * counted, 1.15 * counted)


def check_kernels(build, binary):
    kernels = {
        architecture: {one.name: one for one in read_kernels(build, binary, architecture)}
        for architecture in SHARED_BYTES
    }
    if not all(kernels.values()):
        raise SystemExit(
            f"{binary} lacks code for sm_80 or sm_90; scripts/card_bundle.sh builds it"
        )
    plan = planned_counts(build)

    def resources(name, shared_bytes):
        both = [(architecture, one[name]) for architecture, one in kernels.items()]
        least = min(occupancy(kernel, shared_bytes, architecture) for architecture, kernel in both)
        spilled = max(kernel.stack_bytes for _, kernel in both)
        return kernels[90][name].registers, (least, 50, None), (spilled, None, 0)

    shared = ("registers", "occupancy %", "spilled bytes")
    table = Table("Instructions for a sample", *shared, "interior loop", "in all", "in a plan")
    for ray in RAY_KERNELS:
        name = f"cast<{ray.shader}, {ray.sampler}, NoClip>"
        each, in_all = ray_instructions(kernels[90][name], ray)
        planned = near(plan[ray.in_plan[0]][ray.in_plan[1]], in_all)
        figures = (each, None, ray.budget), in_all, planned
        table.add(ray.label, *resources(name, ray.shared_bytes), *figures)
    for name in kernels[90]:
        if name.startswith("cast<") and (" Clip>" in name or "<true>" in name or "2, D" in name):
            memory = PATCHES * ("Staged" in name) + 4 * RAMPS * ("Colour" in name)
            table.add(name, *resources(name, memory), None, None, None)

    table = Table("Instructions for a voxel", *shared, "inner loop", "loads in flight", "in a plan")
    for label, (name, budget, shared_bytes, in_plan) in STREAMING_KERNELS.items():
        (loop,) = (one for one in kernels[90][name].loops() if one.count(r"LDG\.E\.128"))
        each = loop.count() / (4 * loop.count(r"LDG\.E\.128"))
        figures = (each, None, budget), (loads_in_flight(loop), 4, None)
        table.add(label, *resources(name, shared_bytes), *figures, near(plan.get(in_plan), each))


def check_requests(build):
    headings = ("launches", "waits", "stalls", "allocations", "bytes up", "bytes down")
    for cards, shape, requests in REQUESTS:
        table = Table(f"A repeated request, on the busiest of {cards}: {shape}", *headings)
        with counted_service(build, cards) as service:
            service.answer("make-noise", "--shape", shape, "--as", "cube")
            for line, budgets in requests:
                service.answer(*line.split())
                costs = service.costs(*line.split())
                if not costs["launch"]:
                    Table.faults.append(f"{line}: it did not reach the card")
                cells = [(costs[one], None, most) for one, most in zip(COSTS, budgets, strict=True)]
                table.add(line.replace(" @cube", "").replace(" --size 1000x1000", ""), *cells)


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("binary", nargs="?", default=ROOT / "build-bundle/bin/teravox-gpu-check")
    parser.add_argument("--build", type=Path, default=ROOT / "build")
    parser.add_argument("--only", choices=["kernels", "requests"])
    options = parser.parse_args()
    print("Budgets are in brackets. Machine code is for sm_90, and occupancy for sm_80 too.")
    if options.only != "requests":
        check_kernels(options.build, options.binary)
    if options.only != "kernels":
        check_requests(options.build)
    print("", *Table.faults or ["Every figure is within its budget."], sep="\n")
    return 1 if Table.faults else 0


if __name__ == "__main__":
    sys.exit(main())
