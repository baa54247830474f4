"""The seeds of a trace, and its lines as they arrive."""

from typing import Any

import numpy as np
from astropy.table import Table
from numpy.typing import NDArray

from teravox import messages
from teravox.errors import UsageError


def seeds_in(seeds: Any) -> NDArray[np.float64]:
    """Return rows of x, y and z, from an array of such rows or a table with those columns."""
    if isinstance(seeds, Table):
        if not {"x", "y", "z"} <= set(seeds.colnames):
            raise UsageError("a table of seeds needs the columns x, y and z", "seeds")
        if any(str(seeds[axis].unit or "pix")[:3] not in ("pix", "vox", "cha") for axis in "xyz"):
            raise UsageError("seeds are in voxels, and these columns have another unit", "seeds")
        columns: list[Any] = [
            np.ma.filled(np.ma.array(seeds[axis], float), np.nan) for axis in "xyz"
        ]
        return np.transpose(columns)
    rows = np.atleast_2d(np.asarray(seeds, np.float64))
    if rows.ndim != 2 or rows.shape[1] != 3:
        raise UsageError("seeds takes rows of x, y and z, or a table with those columns", "seeds")
    return rows


class LineCollector:
    def __init__(self) -> None:
        self._points = [np.empty(0)]

    def take(self, packed: bytes) -> None:
        self._points.append(np.array(messages.LinePart.FromString(packed).points))

    def paths(self, counts: list[int]) -> list[NDArray[np.float64]]:
        """Return each line's rows of t, x, y and z."""
        return np.split(np.concatenate(self._points).reshape(-1, 4), np.cumsum(counts)[:-1])
