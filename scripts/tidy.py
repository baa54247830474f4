"""Run clang-tidy on files, except those that have passed with the very same inputs before.

The files of one build target are checked as one unit, so that their headers are read once. That
also shows that their file-local names differ, as they must for any of them to be compiled together.
"""

import functools
import hashlib
import json
import os
import re
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass, field
from pathlib import Path

ROOT = Path.cwd()
BUILD = ROOT / "build"
UNITS = BUILD / "tidy"
PASSED = Path(os.environ.get("XDG_CACHE_HOME", Path.home() / ".cache")) / "teravox/tidy"
TIDY = ["clang-tidy-19", "-p", "build/tidy", "--quiet", "--extra-arg=-Wno-error"]


@dataclass
class Unit:
    """Files that have the same flags. A file that this build leaves out has none."""

    flags: str
    files: list[str] = field(default_factory=list)
    objects: set[str] = field(default_factory=set)

    @property
    def path(self) -> str:
        if len(self.files) == 1:
            return self.files[0]
        return str(UNITS / f"{hashlib.sha256(self.files[0].encode()).hexdigest()[:12]}.cpp")


def output_of(*command: str) -> str:
    return subprocess.run(command, check=True, capture_output=True, text=True).stdout


def sources_in(path: str) -> list[str]:
    """The project's files behind one that is compiled, which may be a batch or a wrapper."""
    if not path.startswith(str(BUILD)):
        return [path]
    if not Path(path).exists():  # A partial build has not generated it.
        return []
    included = re.findall(r'^#include "(.*\.(?:cpp|cu))"', Path(path).read_text(), re.MULTILINE)
    return [source for name in included for source in sources_in(str(ROOT / name))]


def units_of(files: set[str]) -> list[Unit]:
    units: dict[tuple[str, str], Unit] = {}
    for entry in json.loads((BUILD / "compile_commands.json").read_text()):
        # CUDA sources are checked as g++ compiles them, for the emulator or the CPU.
        if " -x cu " in entry["command"]:
            continue
        flags, output = re.split(r" -o (\S+) -c ", entry["command"])[:2]
        for source in files.intersection(sources_in(entry["file"])):
            # Highway includes such a file again for each vector target.
            is_alone = "#define HWY_TARGET_INCLUDE" in Path(source).read_text()
            key = flags, source if is_alone else output.split(".dir/")[0]
            unit = units.setdefault(key, Unit(flags))
            unit.files.append(source)
            unit.objects.add(output)
    left_out = files.difference(*(unit.files for unit in units.values()))
    return [*units.values(), *(Unit("", [file]) for file in left_out)]


def write_units(units: list[Unit]) -> None:
    commands = []
    for unit in units:
        unit.files.sort()
        if len(unit.files) > 1:
            includes = (
                f'#include "{one}"  // NOLINT(*-suspicious-include)\n' for one in unit.files
            )
            Path(unit.path).write_text("".join(includes))
        if unit.flags:
            command = f"{unit.flags} -x c++ -c {unit.path}"
            commands.append({"directory": str(BUILD), "file": unit.path, "command": command})
    (UNITS / "compile_commands.json").write_text(json.dumps(commands))


@functools.cache
def digest_of(path: str) -> str:
    """The same in every checkout, although a batch names its files by their whole paths."""
    return hashlib.sha256((BUILD / path).read_bytes().replace(bytes(ROOT), b"")).hexdigest()


def stamp_for(unit: Unit, tool: str) -> Path | None:
    """Named after all that the verdict depends on. Nothing if the build has not recorded that."""
    parts = [tool, *(one.replace(str(ROOT), "") for one in [unit.flags, *unit.files])]
    for output in sorted(unit.objects):
        record = output_of("ninja", "-C", str(BUILD), "-t", "deps", output)
        heading, *inputs = record.strip().splitlines()
        if not heading.endswith("(VALID)"):
            return None
        parts += [digest_of(path.strip()) for path in inputs]
    return PASSED / hashlib.sha256("\n".join(parts).encode()).hexdigest() if unit.objects else None


def passes(unit: Unit, tool: str) -> bool:
    stamp = stamp_for(unit, tool)
    if stamp and stamp.exists():
        return True
    done = subprocess.run([*TIDY, unit.path], check=False, capture_output=True, text=True)
    if done.returncode != 0:
        print(done.stdout or done.stderr, end="", flush=True)
    elif stamp:
        stamp.touch()
    return done.returncode == 0


def main() -> int:
    for folder in (UNITS, PASSED):
        folder.mkdir(parents=True, exist_ok=True)
    units = units_of({str(ROOT / file) for file in sys.argv[1:]})
    write_units(units)
    tool = " ".join(TIDY) + output_of(TIDY[0], "--version") + (ROOT / ".clang-tidy").read_text()
    # The largest go first, so that no core is left waiting at the end.
    units.sort(key=lambda unit: -len(unit.files))
    with ThreadPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        verdicts = list(pool.map(lambda unit: passes(unit, tool), units))
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())
