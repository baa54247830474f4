"""Voxels together with their grid, which is all that a request needs to name them."""

import math
import threading
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teravox import messages
from teravox.errors import UnsupportedError, UsageError
from teravox.grid import Grid
from teravox.images import ImageCollector
from teravox.session import Session
from teravox.voxels import Formula, Shape, Stored, Voxels, as_shape, made_by, size_of, written

# An expression may have 64 inputs and 100 levels, and a formula has up to three operands.
_LARGEST_OPERAND = 40
# A strided view of a larger box is thinned on the service.
_MOST_WASTED_VOXELS = 1 << 20

Index = tuple[int | range, int | range, int | range]


class LazyArray:
    """The voxels of a cube or a mask. A formula becomes a cube on the service when it is needed."""

    def __init__(self, grid: Grid, voxels: Voxels, unit: str | None = None) -> None:
        self.grid = grid
        self.voxels = voxels
        self.unit = unit
        """The unit to tell the service of, unless it is the grid's own."""
        self._made: Stored | None = None
        self._lock = threading.Lock()

    @property
    def session(self) -> Session:
        return self.grid.stored.hold.session

    def cut(self, begin: Shape, shape: Shape) -> "LazyArray":
        voxels = self.voxels.cut(begin, shape, self.grid.shape)
        return LazyArray(self.grid.cut(begin, shape), voxels, self.unit)

    def on(self, grid: Grid) -> "LazyArray":
        """Return the same voxels under another description of their grid."""
        return LazyArray(grid, self.voxels, self.unit)

    def reference(self, is_placed: bool = False) -> Any:
        """Return a CubeRef for these voxels and their header.

        A box keeps the voxel coordinates of its cube. A request that gives or takes any such
        coordinates `is_placed`, and gets a whole cube whose first voxel is 0, 0, 0.
        """
        grid = self.grid
        is_whole = grid.stored.begin == (0, 0, 0) and grid.shape == grid.description.shape
        if self.voxels == grid.stored and self.unit is None and (is_whole or not is_placed):
            return grid.reference()
        return self.as_derived_cube().reference()

    def as_derived_cube(self) -> Stored:
        """Return a whole cube on the service, whose name is all that it takes to mean this one."""
        with self._lock:
            if self._made is None:
                self._made = self.define()
            return self._made

    def define(self, name: str = "") -> Stored:
        """Make an on-demand cube of these voxels, which is temporary unless it has a name."""
        request = messages.CalcRequest(on_demand=True, counts_from_zero=True, keep_as=name.encode())
        names = {self.grid.stored: "cube"}
        request.expression = written(self.voxels, names).encode()
        request.name = b"cube"
        request.cube.CopyFrom(self.grid.reference())
        for stored, word in list(names.items())[1:]:
            if stored.hold.session is not self.session:
                raise UsageError("these cubes are on different services, or connections to one")
            request.others.add(name=word.encode(), cube=stored.reference(), by_position=True)
        if self.unit is not None:
            request.unit = self.unit.encode()
        # The units and beams of the inputs have been seen to, so warnings of them would mislead.
        return made_by(self.session, request, self.grid.shape, warns=False)

    def operand(self) -> Voxels:
        """Return the voxels in a form that is short enough to go into another formula."""
        return self.voxels if size_of(self.voxels) <= _LARGEST_OPERAND else self.as_derived_cube()

    def with_formula(self, template: str, *others: Any, unit: str | None = None) -> "LazyArray":
        """Return a formula on the same grid, in whose template {0} stands for this array."""
        formula = Formula.of(template, self.operand(), *others)
        return LazyArray(self.grid, formula, self.unit if unit is None else unit)

    def strided(self, stride: Shape) -> Any:
        """Return the request that takes every so-manyth voxel."""
        return messages.RegridRequest(cube=self.reference(), stride=stride[::-1])

    def fetch(self, view: Any) -> NDArray[np.float32]:
        """Bring back the voxels that NumPy's basic indexing selects."""
        index = index_of(view, self.grid.shape)
        kept = tuple(len(one) for one in index if isinstance(one, range))
        if 0 in kept:
            return np.empty(kept, np.float32)
        begin, shape, stride = box_of(index)
        part = self if shape == self.grid.shape else self.cut(begin, shape)
        if math.prod(shape) - math.prod(kept) > _MOST_WASTED_VOXELS:
            request, stride = part.strided(stride), (1, 1, 1)
            request.send_cube = True
            shape = as_shape(len(one) if isinstance(one, range) else 1 for one in index)
        else:
            request = messages.ExportRequest(cube=part.reference())
        images = ImageCollector()
        self.session.call(request, on_part=images.take, warns=False)
        values = images.images[0].values.reshape(shape)
        return values[:: stride[0], :: stride[1], :: stride[2]].reshape(kept)


def index_of(view: Any, shape: Shape) -> Index:
    """Return the place or the places that an index takes along each axis."""
    items = list(view) if isinstance(view, tuple) else [view]
    dots = next((n for n, item in enumerate(items) if item is Ellipsis), None)
    if dots is not None:
        items[dots : dots + 1] = [slice(None)] * (4 - len(items))
    if len(items) > 3:
        raise IndexError(f"a cube has 3 axes, and {len(items)} were indexed")
    places: list[int | range] = []
    for axis, length in enumerate(shape):
        item = items[axis] if axis < len(items) else slice(None)
        if isinstance(item, bool) or not isinstance(item, slice | int | np.integer):
            raise UnsupportedError(
                "a cube takes only whole numbers and slices as indices; use with_mask, or index "
                "the array that filled_data[:] gives"
            )
        if not isinstance(item, slice) and not -length <= item < length:
            raise IndexError(f"index {item} is outside axis {axis}, whose length is {length}")
        places.append(range(length)[item])
    return places[0], places[1], places[2]


def box_of(index: Index) -> tuple[Shape, Shape, Shape]:
    """Return the first voxel and the shape of the box around an index's places, and their steps."""
    ranges = [one if isinstance(one, range) else range(one, one + 1) for one in index]
    if not all(ranges):
        raise UsageError("that leaves no voxel, and a cube needs at least one")
    return (
        as_shape(min(one[0], one[-1]) for one in ranges),
        as_shape(abs(one[-1] - one[0]) + 1 for one in ranges),
        as_shape(one.step if len(one) > 1 else 1 for one in ranges),
    )
