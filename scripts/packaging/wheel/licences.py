"""Collects the licences of the conda packages whose code is in the wheel, and refuses the GPL.

Usage: licences.py PREFIX FOLDER LIBRARY...
"""

import json
import re
import shutil
import sys
from pathlib import Path
from typing import Any

Package = dict[str, Any]

# Headers and static libraries, which leave no file of their own in the wheel. The licence of utfcpp
# asks for no notice with machine code.
COMPILED_IN = [
    "cli11",
    "cuda-cccl_linux-64",
    "cuda-cudart-static_linux-64",
    "libboost-headers",
    "libhwy",
    "nlohmann_json",
]
INTRODUCTION = """\
This wheel holds code of ERFA and of these packages from conda-forge, whose recipes name their
sources. Each shared library in lib/teravox-programs may be replaced by your own build of it.

"""


def owner(library: Path, prefix: Path, packages: dict[str, Package]) -> str:
    file = library.resolve()
    if file.is_relative_to(prefix):
        for name, package in packages.items():
            if str(file.relative_to(prefix)) in package["files"]:
                return name
    sys.exit(f"{library} is from no package in {prefix}, so its licence is unknown")


def texts_folder(package: Package) -> Path:
    return Path(package["extracted_package_dir"], "info/licenses")


def copy_texts(package: Package, prefix: Path, folder: Path) -> None:
    name = package["name"]
    if re.search(r"(?<!L)GPL(?!\S* WITH GCC-exception)", package["license"]):
        sys.exit(f"{name} is under {package['license']}, and must not be bundled")
    (folder / name).mkdir(parents=True)
    if texts_folder(package).is_dir():
        shutil.copytree(texts_folder(package), folder / name, dirs_exist_ok=True)
    for file in package["files"]:
        if file.startswith("share/licenses/"):
            shutil.copy(prefix / file, folder / name)
    if not any((folder / name).iterdir()):
        sys.exit(f"{name} has no licence text. If micromamba's cache was cleaned, delete {prefix}")


def main(prefix: Path, folder: Path, *libraries: Path) -> None:
    prefix = prefix.resolve()
    records = (json.loads(file.read_text()) for file in prefix.glob("conda-meta/*.json"))
    packages = {record["name"]: record for record in records}
    names = {owner(library, prefix, packages) for library in libraries}.union(COMPILED_IN)
    lines = []
    for name in sorted(names):
        copy_texts(packages[name], prefix, folder)
        lines.append("{name} {version} {build}: {license}\n".format_map(packages[name]))
    (folder / "README.txt").write_text(INTRODUCTION + "".join(lines))
    # The LGPL and GCC's exception are written as additions to this text, which their packages lack.
    shutil.copy(texts_folder(packages["binutils_impl_linux-64"]) / "COPYING3", folder / "GPL-3.txt")


if __name__ == "__main__":
    main(*map(Path, sys.argv[1:]))
