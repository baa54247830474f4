"""The folders depend on each other as docs/internals/architecture.md says."""

import re
import subprocess
from pathlib import Path

import pytest
from programs import BUILD

ROOT = Path(__file__).resolve().parent.parent.parent
CORE = "common/(base|geometry|statistics|rendering|surfaces|processing|sources)/"
# Outside common/formats, cubes are read through one interface, and files through their writers.
COMMON = "common/(?!formats/(cubes/(?!cube_reader|datasets|matches)|fits_layout))"
CALLER = f"{COMMON}(?!transport|steps|formats/cubes)"
MAY_INCLUDE = {
    "server/main.cpp": f"{COMMON}|server/|gpu_client/",
    "common/formats/": "common/",
    "common/astro/": f"{CORE}|common/astro/",
    "common/": COMMON,
    "kernels/": f"{CORE}|common/host/thread_pool|common/host/memory|kernels/",
    "gpu_client/": f"{COMMON}(?!protocol|commands)|kernels/|gpu_client/",
    "server/": f"{COMMON}(?!transport/mpi)|kernels/image/|server/",
    "viewer/card_check/": f"{COMMON}(?!transport|steps)|viewer/(?!gui|figures)",
    "viewer/gui/": f"{CALLER}|viewer/(?!cli)",
    "viewer/figures/": f"{CALLER}|viewer/(?!cli|gui)",
    "viewer/": f"{CALLER}|viewer/(?!gui|figures)",
}


def sources(*folders):
    for folder in folders:
        for path in (ROOT / folder).rglob("*.[ch]*"):
            yield str(path.relative_to(ROOT)), path.read_text()


def test_includes_keep_to_the_architecture():
    strays = []
    for name, text in sources("common", "kernels", "gpu_client", "server", "viewer"):
        allowed = next(rule for start, rule in MAY_INCLUDE.items() if name.startswith(start))
        includes = re.findall(r'^#include "(.*)"', text, re.MULTILINE)
        strays += [(name, one) for one in includes if not re.match(allowed, one)]
    assert strays == []


def test_the_server_makes_partitions_in_one_place():
    pattern = r"\bPartition( \w+)?[({]|Partition partition_of"
    makers = [name for name, text in sources("server") if re.search(pattern, text)]
    assert makers == ["server/teams/team.hpp"]


@pytest.mark.parametrize("program", ["teravox", "teravox-viewer"])
def test_the_caller_loads_no_library_of_the_service(program):
    if not (BUILD / "bin" / program).exists():
        pytest.skip("it is not in this build")
    libraries = subprocess.check_output(["ldd", BUILD / "bin" / program], text=True)
    assert re.findall("libmpi|libcuda|libhwy|libcfitsio|libhdf5", libraries) == []
