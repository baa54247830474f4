"""Fails if auditwheel finds that a wheel needs any library but glibc's from the system.

Usage: audit.py WHEEL

auditwheel's own verdict is too strict here. It counts the symbol versions of libstdc++ against a
wheel even if the wheel carries that library, so this reads its findings instead.
"""

import json
import subprocess
import sys
import zipfile
from pathlib import Path


def main(wheel: str) -> None:
    show = [sys.executable, "-m", "auditwheel", "show", "--json", wheel]
    findings = json.loads(subprocess.check_output(show))
    with zipfile.ZipFile(wheel) as archive:
        carried = {Path(name).name for name in archive.namelist()}
    needed = set(findings["external_libs"])
    for library, versions in findings["versioned_symbols"].items():
        if not all(version.startswith("GLIBC_") for version in versions):
            needed.add(library)
    if needed - carried:
        sys.exit(f"the wheel needs {', '.join(sorted(needed - carried))} from the system")
    if findings["unsupported_isa"]:
        sys.exit("the wheel needs more than x86-64's basic instructions")


if __name__ == "__main__":
    main(sys.argv[1])
