"""The package comes from the build, and the cubes and programs from the end-to-end tests."""

import os
import sys
from pathlib import Path

import pytest
from astropy.utils import data, iers

sys.path.insert(0, str(Path(__file__).parent.parent / "end_to_end"))
sys.path.insert(0, str(Path(os.environ.get("TERAVOX_BUILD", "build")).resolve() / "python"))
os.environ.pop("TERAVOX_SERVER", None)
data.conf.allow_internet = iers.conf.auto_download = False


@pytest.fixture(scope="session")
def path(tmp_path_factory):
    from cubes import write
    from galaxies import VOXELS

    return write(tmp_path_factory.mktemp("cubes") / "two clouds.fits", VOXELS)


@pytest.fixture(scope="session")
def service():
    import teravox

    with teravox.start(clients=3) as started:
        yield started


@pytest.fixture(scope="session")
def cube(service, path):
    return service.open(path)
