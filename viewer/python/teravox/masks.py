"""Masks, which stay on the service as formulas."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from teravox import messages
from teravox.errors import UnsupportedError, UsageError
from teravox.grid import Grid
from teravox.lazy_array import LazyArray, box_of, index_of
from teravox.voxels import Formula, Shape, Voxels, broadcast_upload

# A comparison with a blank is blank, which counts as false until something negates it.
_SETTLED = "where(isnan({0}), 0, {0})"


class Mask:
    """Says which voxels count. Comparing a cube gives one, and ``& | ^ ~`` combine them.

    Examples
    --------
    >>> bright = (cube > 3 * cube.mad_std()) & ~(cube > cube.max() / 2)
    >>> cube.with_mask(bright).sum()
    >>> bright.include()[10]
    """

    __array_ufunc__ = None
    ndim = 3
    dtype = np.dtype(bool)

    def __init__(self, truth: LazyArray) -> None:
        self._truth = truth

    @property
    def shape(self) -> Shape:
        """The shape of its cube."""
        return self._truth.grid.shape

    @property
    def size(self) -> int:
        """The number of voxels, whether they count or not."""
        return int(np.prod(self.shape))

    def include(self, data: Any = None, wcs: Any = None, view: Any = ()) -> NDArray[np.bool_]:
        """Return an array that is true for each voxel that counts, or for those of a `view`."""
        if data is not None or wcs is not None:
            raise UnsupportedError("a mask belongs to its own cube, so give neither data nor wcs")
        return self._truth.fetch(view) > 0

    def exclude(self, data: Any = None, wcs: Any = None, view: Any = ()) -> NDArray[np.bool_]:
        """Return an array that is true for each voxel that does not count."""
        return ~self.include(data, wcs, view)

    def view(self, view: Any = ()) -> NDArray[np.bool_]:
        """Return the same as `exclude`, as spectral-cube does."""
        return self.exclude(view=view)

    def sum(self) -> int:
        """Count the voxels that count, without fetching them."""
        request = messages.StatsRequest(cube=self._truth.reference())
        return int(self._truth.session.call(request, warns=False).reply.all.sum)

    def any(self) -> bool:
        """Say whether any voxel counts."""
        return self.sum() > 0

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self.include(), dtype)

    def __getitem__(self, view: Any) -> "Mask | NDArray[np.bool_]":
        index = index_of(view, self.shape)
        if not all(isinstance(one, range) and one.step == 1 for one in index):
            return self.include(view=view)
        return Mask(self._truth.cut(*box_of(index)[:2]))

    def __bool__(self) -> bool:
        raise UsageError("a mask is not true or false as a whole; use & | ~, or any()")

    def __invert__(self) -> "Mask":
        return Mask(self._truth.with_formula(f"~{_SETTLED}"))

    def __and__(self, other: Any) -> "Mask":
        return Mask(self._truth.with_formula("{0} & {1}", truth_of(other, self._truth.grid)))

    def __or__(self, other: Any) -> "Mask":
        return self._joined("|", other)

    def __xor__(self, other: Any) -> "Mask":
        return self._joined("!=", other)

    __rand__, __ror__, __rxor__ = __and__, __or__, __xor__

    def __repr__(self) -> str:
        return f"<teravox.Mask with shape={self.shape}>"

    def _joined(self, sign: str, other: Any) -> "Mask":
        theirs = Formula.of(_SETTLED, truth_of(other, self._truth.grid))
        return Mask(self._truth.with_formula(f"{_SETTLED} {sign} {{1}}", theirs))


def truth_of(mask: Any, grid: Grid, wcs_tolerance: float = 0) -> Voxels:
    """Return a Mask, an array of booleans or one of spectral-cube's masks as voxels on a grid."""
    if isinstance(mask, Mask):
        if mask.shape != grid.shape:
            raise UsageError(f"the mask's shape is {mask.shape}, and the cube's is {grid.shape}")
        if not grid.matches(mask._truth.grid, wcs_tolerance):
            raise UsageError(
                "the mask's coordinates are not the cube's; reproject its cube, or use "
                "mask.include() to go by position in the array"
            )
        return mask._truth.operand()
    array = np.asarray(mask.include() if hasattr(mask, "include") else mask)
    if array.dtype != bool:
        raise UsageError(
            f"a mask holds booleans, and this one holds {array.dtype}; compare it with 0"
        )
    return broadcast_upload(grid.stored.hold.session, array, grid.shape)
