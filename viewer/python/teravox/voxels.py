"""Voxels that stay on the service: boxes of the cubes that it holds, and formulas of those."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from teravox import messages
from teravox.errors import UsageError
from teravox.session import Hold, Session

Shape = tuple[int, int, int]
"""Lengths or places along the spectral axis, y and x."""

PART_BYTES = 4 << 20


@dataclass(frozen=True)
class Stored:
    """A box of a cube that the service can name. An axis of length 1 is broadcast in a formula."""

    hold: Hold
    choice: bytes
    """A packed CubeRef with the cube's name, its HDU and its edition."""
    begin: Shape
    shape: Shape

    def cut(self, begin: Shape, shape: Shape, whole: Shape) -> "Stored":
        """Return the part that serves for a box of a formula whose shape is `whole`."""
        first, lengths = list(self.begin), list(self.shape)
        for axis in range(3):
            if self.shape[axis] == whole[axis]:
                first[axis] += begin[axis]
                lengths[axis] = shape[axis]
        return replace(self, begin=as_shape(first), shape=as_shape(lengths))

    def reference(self) -> Any:
        """Return the CubeRef of this box."""
        reference = messages.CubeRef.FromString(self.choice)
        for first, length in zip(self.begin[::-1], self.shape[::-1], strict=True):
            # The text shows that voxels are meant, even if they would lie in the cube as degrees.
            low, high = ({"value": end, "text": b"%dpix" % end} for end in (first, first + length))
            reference.box.add(low=low, high=high)
        return reference


@dataclass(frozen=True, eq=False)
class Formula:
    """A part of an expression of ``calc``. `template` has {0} for its first operand, and so on."""

    template: str
    operands: tuple["Operand", ...]
    size: int
    """The number of operations and inputs that it has when it is written out."""

    @classmethod
    def of(cls, template: str, *operands: "Operand") -> "Formula":
        uses = (template.count(f"{{{n}}}") * size_of(one) for n, one in enumerate(operands))
        return cls(template, operands, 1 + template.count("(") + sum(uses))

    def cut(self, begin: Shape, shape: Shape, whole: Shape) -> "Formula":
        operands = tuple(
            one if isinstance(one, float) else one.cut(begin, shape, whole) for one in self.operands
        )
        return replace(self, operands=operands)


Voxels = Stored | Formula
Operand = Stored | Formula | float


def as_shape(lengths: Any) -> Shape:
    nz, ny, nx = map(int, lengths)
    return nz, ny, nx


def size_of(operand: Operand) -> int:
    return operand.size if isinstance(operand, Formula) else 1


def written(operand: Operand, names: dict[Stored, str]) -> str:
    """Return the text for ``calc``. Each input that is new to `names` gets a name there."""
    if isinstance(operand, float):
        return f"({operand!r})"
    if isinstance(operand, Stored):
        return names.setdefault(operand, f"input{len(names)}")
    return f"({operand.template.format(*(written(one, names) for one in operand.operands))})"


def made_by(session: Session, request: Any, shape: Shape, **how: Any) -> Stored:
    """Run a request that makes a cube of this shape, whose first voxel is 0, 0, 0."""
    hold = session.keeper_of(request)
    session.call(request, **how)
    return Stored(hold, messages.CubeRef(path=hold.path).SerializeToString(), (0, 0, 0), shape)


def upload(session: Session, array: NDArray[Any], request: Any) -> Stored:
    """Send a 3D array of any layout as float32, without making a second copy of it."""
    if array.dtype.kind not in "biuf":
        raise UsageError(f"a cube holds real numbers, and this array holds {array.dtype}")
    if array.size == 0:
        raise UsageError(f"a cube needs at least one voxel, and this array is {array.shape}")
    request.shape[:] = array.shape[::-1]
    return made_by(session, request, as_shape(array.shape), parts=_parts_of(array))


def broadcast_upload(session: Session, array: NDArray[Any], shape: Shape) -> Stored:
    """Send an array for use in a formula of this shape. Repeated planes are sent once."""
    try:
        whole = np.broadcast_to(array, shape)
    except ValueError:
        raise UsageError(
            f"an array of shape {array.shape} cannot be broadcast to the cube's shape, {shape}"
        ) from None
    once = tuple(slice(0, 1) if stride == 0 else slice(None) for stride in whole.strides)
    return upload(session, whole[once], messages.UploadRequest())


def _parts_of(array: NDArray[Any]) -> Iterator[bytes]:
    pieces: Any = np.nditer(
        array,
        flags=["external_loop", "buffered"],
        op_dtypes=["<f4"],
        casting="unsafe",
        order="C",
        buffersize=PART_BYTES // 4,
    )
    return (piece.tobytes() for piece in pieces)
