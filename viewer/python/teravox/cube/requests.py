"""Makes a command's request from a cube and some keywords."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from typing import Any

import numpy as np
from astropy.io import fits

from teravox import messages
from teravox.cube.resampling import Resampling, header_message
from teravox.errors import UsageError
from teravox.masks import Mask
from teravox.options import option_texts
from teravox.program import run_program
from teravox.reports import Report

# These commands always give or take voxel coordinates, and any command does with these options.
_PLACED_COMMANDS = {"calc", "find", "isosurface", "query", "pv", "slice", "spectrum", "trace"}
_PLACED_OPTIONS = {"at", "box", "center", "exclude", "per_channel", "region", "world"}


class Requests(Resampling):
    """What the commands of a `teravox.Cube` share."""

    def run(self, command: str, **options: Any) -> Report:
        """Run the ``teravox`` program on this cube, and return its JSON.

        This reaches the files that only the program writes, such as figures, movies and meshes.
        `output` stands for ``-o``.

        Examples
        --------
        >>> cube.run("isosurface", level=0.005, output="surface.ply")
        """
        output = options.pop("output", None)
        with ExitStack() as names:
            # The program has a connection of its own, which cannot name a temporary cube.
            def lend(cube: Requests) -> str:
                path = cube._filled.define(f"python-{secrets.token_hex(8)}").hold.path
                names.callback(self._session.connection.call, messages.CloseRequest(path=path))
                return path.decode()

            given = {
                name: lend(one) if isinstance(one, Requests) else one
                for name, one in options.items()
            }
            words = [command, lend(self), *(["-o", os.path.abspath(output)] if output else [])]
            return run_program(words, given, self._session, self.unit)

    def _request(self, command: str, given: Mapping[str, Any]) -> Any:
        options = {name: value for name, value in given.items() if value is not None}
        if stray := sorted(options.keys() & {"cube", "hdu", "stokes", "time"}):
            raise UsageError(f"give {stray[0]} to teravox.open", stray[0])
        if isinstance(options.get("mask"), Mask | np.ndarray):
            raise UsageError(
                "mask takes a cube of labels or a path; use with_mask for this", "mask"
            )
        overwrite = bool(options.pop("overwrite", False))
        others = {name: options.pop(name) for name in ("mask", "like") if name in options}
        texts = option_texts(options, self._grid, self.unit) | dict.fromkeys(others, b"other")
        request = self._session.parse(command, texts)
        is_placed = command in _PLACED_COMMANDS or bool(options.keys() & _PLACED_OPTIONS)
        _complete(request.cube, self._filled.reference(is_placed))
        if "mask" in others:
            request.cube.mask = self._path_to(others["mask"])
        if isinstance(others.get("like"), fits.Header):
            request.ClearField("like")
            request.MergeFrom(messages.RegridRequest(like_header=header_message(others["like"])))
        elif "like" in others:
            request.like.CopyFrom(self._reference_to(others["like"]))
        if hasattr(request, "overwrite"):
            request.overwrite = overwrite
            words = (f"{name}={os.fsdecode(text)[:200]}" for name, text in texts.items())
            request.history = os.fsencode(f"teravox.Cube.{command}({', '.join(words)})")
        return request

    def _reference_to(self, other: Any, is_placed: bool = False) -> Any:
        if not isinstance(other, Requests):
            return messages.CubeRef(path=self._session.path_of(other))
        if other._session is not self._session:
            raise UsageError("these cubes are on different services, or connections to one")
        return other._filled.reference(is_placed)

    def _path_to(self, other: Any) -> bytes:
        """A mask is named by its path alone, which cannot say that it is a box."""
        path: bytes = self._reference_to(other).path
        return other._filled.as_derived_cube().hold.path if isinstance(other, Requests) else path


def _complete(given: Any, own: Any) -> None:
    """Make a CubeRef that has only a request's options name a cube. The options come first."""
    given.ClearField("path")
    for field, _ in given.ListFields():
        own.ClearField(field.name)
    given.MergeFrom(own)
