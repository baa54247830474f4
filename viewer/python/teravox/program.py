"""Runs the ``teravox`` program, for the commands that work on the caller's side."""

import json
import os
import subprocess
import tempfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import astropy.units as u

from teravox.errors import Error, UnreachableError, UsageError, warn
from teravox.options import flags_of, option_texts
from teravox.private_service import find_program
from teravox.reports import Report
from teravox.session import Session


def run_program(
    words: Sequence[str],
    options: Mapping[str, Any],
    session: Session | None = None,
    unit: u.UnitBase | None = None,
) -> Report:
    """Run a command, on the session's service if one is given, and return its JSON."""
    environment = {name: value for name, value in os.environ.items() if name != "TERAVOX_SERVER"}
    if session is not None:
        # Other users can read a command line, but not an environment.
        environment["TERAVOX_SERVER"] = session.connection.url.text
    with _as_files(options) as plain, _region_files(option_texts(plain, unit=unit)) as texts:
        command = [find_program("teravox"), *words, *flags_of(texts), "--json"]
        done = subprocess.run(command, env=environment, capture_output=True, check=False)
    if done.returncode != 0:
        lines = done.stderr.decode(errors="replace").splitlines()
        causes = [line.removeprefix("teravox: ") for line in lines if "warning:" not in line]
        kind = {2: UsageError, 3: UnreachableError}.get(done.returncode, Error)
        raise kind(" ".join(causes) or f"teravox ended with status {done.returncode}")
    report: Report = json.loads(done.stdout)
    for warning in report["warnings"]:
        warn(warning)
    return report


@contextmanager
def _as_files(options: Mapping[str, Any]) -> Iterator[dict[str, Any]]:
    """Replace each map among the options by a file."""
    with tempfile.TemporaryDirectory(prefix="teravox-") as folder:
        plain = dict(options)
        for name, value in options.items():
            if hasattr(value, "hdulist"):
                plain[name] = Path(folder, f"{name}.fits")
                value.write(plain[name])
        yield plain


@contextmanager
def _region_files(texts: dict[str, bytes]) -> Iterator[dict[str, bytes]]:
    """The service takes the content of these options, and the program their files."""
    with tempfile.TemporaryDirectory(prefix="teravox-") as folder:
        for name in texts.keys() & {"region", "tf"}:
            Path(folder, name).write_bytes(texts[name])
            texts[name] = os.fsencode(Path(folder, name))
        yield texts


def plot_image(image: Any, output: str | os.PathLike[str], options: Mapping[str, Any]) -> Report:
    """Draw a map, which is on this machine, through a private service of the program's own."""
    with _as_files({"image": image}) as files:
        words = ["plot", str(files["image"]), "-o", os.path.abspath(output)]
        return run_program(words, options, unit=image.unit)
