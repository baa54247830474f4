"""Makes a command's request from a cube and some keywords."""

import os
import secrets
from collections.abc import Mapping
from contextlib import ExitStack
from functools import cached_property
from typing import Any, Self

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
_PLACED_COMMANDS = {"calc", "find", "isosurface", "query", "pv", "slice", "spectrum"}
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
                request = messages.CalcRequest(on_demand=True)
                request.keep_as = f"python-{secrets.token_hex(8)}".encode()
                path = cube._counted_from_zero()._filled.calculate(request).hold.path
                names.callback(self._session.connection.call, messages.CloseRequest(path=path))
                return path.decode()

            given = {
                name: lend(one) if isinstance(one, Requests) else one
                for name, one in options.items()
            }
            words = [command, lend(self), *(["-o", os.path.abspath(output)] if output else [])]
            return run_program(words, given, self._session, self.unit)

    def _counted_from_zero(self, whole: bool = False) -> Self:
        """Return this cube in a form whose first voxel the service too calls 0, 0, 0."""
        grid = self._grid
        if grid.stored.begin == (0, 0, 0) and (not whole or grid.shape == grid.description.shape):
            return self
        return self._copy

    @cached_property
    def _copy(self) -> Self:
        return self._derived(self._filled.strided((1, 1, 1)))

    def _request(self, command: str, given: Mapping[str, Any]) -> Any:
        options = {name: value for name, value in given.items() if value is not None}
        if stray := sorted(options.keys() & {"cube", "hdu", "stokes"}):
            raise UsageError(f"give {stray[0]} to teravox.open", stray[0])
        cube = self
        if isinstance(options.get("mask"), Mask | np.ndarray):
            cube = cube.with_mask(options.pop("mask"))
        if command in _PLACED_COMMANDS or options.keys() & _PLACED_OPTIONS:
            cube = cube._counted_from_zero(whole="box" in options)
        overwrite = bool(options.pop("overwrite", False))
        others = {name: options.pop(name) for name in ("mask", "like") if name in options}
        texts = option_texts(options, self._grid, self.unit) | dict.fromkeys(others, b"other")
        request = self._session.parse(command, texts)
        cube._name_in(request.cube)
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

    def _name_in(self, reference: Any) -> None:
        """Make a CubeRef that has only a request's options name this cube."""
        own = self._filled.reference()
        for field, _ in reference.ListFields():
            own.ClearField(field.name)
        own.MergeFrom(reference)
        own.path = self._filled.reference().path
        reference.CopyFrom(own)

    def _reference_to(self, other: Any) -> Any:
        if not isinstance(other, Requests):
            return messages.CubeRef(path=self._session.path_of(other))
        if other._session is not self._session:
            raise UsageError("these cubes are on different services, or connections to one")
        return other._filled.reference()

    def _path_to(self, other: Any) -> bytes:
        """A mask is named by its path alone, which cannot say that it is a box."""
        path: bytes = self._reference_to(other).path
        return other._filled.as_derived_cube().hold.path if isinstance(other, Requests) else path
