"""The folders depend on each other as docs/architecture.md says."""

import re
import subprocess
from pathlib import Path

import pytest
from programs import BUILD

ROOT = Path(__file__).resolve().parent.parent.parent
CORE = "common/(base|geometry|statistics|rendering|surfaces)/"
MAY_INCLUDE = {
    "server/main.cpp": "common/|server/|gpu_client/",
    "common/": "common/",
    "kernels/": f"{CORE}|common/host/thread_team|common/host/memory|kernels/",
    "gpu_client/": "common/(?!protocol)|kernels/|gpu_client/",
    "server/": "common/(?!transport/mpi)|kernels/image/|server/",
    "viewer/gui/": "common/(?!transport|steps)|viewer/(?!cli)",
    "viewer/": "common/(?!transport|steps)|viewer/(?!gui)",
}


def test_includes_keep_to_the_architecture():
    strays = []
    for folder in ("common", "kernels", "gpu_client", "server", "viewer"):
        for path in (ROOT / folder).rglob("*.[ch]*"):
            name = str(path.relative_to(ROOT))
            allowed = next(rule for start, rule in MAY_INCLUDE.items() if name.startswith(start))
            includes = re.findall(r'^#include "(.*)"', path.read_text(), re.MULTILINE)
            strays += [(name, one) for one in includes if not re.match(allowed, one)]
    assert strays == []


@pytest.mark.parametrize("program", ["teravox", "teravox-viewer"])
def test_the_caller_loads_no_library_of_the_service(program):
    if not (BUILD / "bin" / program).exists():
        pytest.skip("it is not in this build")
    libraries = subprocess.check_output(["ldd", BUILD / "bin" / program], text=True)
    assert re.findall("libmpi|libcuda|libhwy", libraries) == []
