"""astropy tables, from the service and to it."""

import io
from collections.abc import Sequence
from typing import Any

import numpy as np
from astropy.io import fits
from astropy.table import Column, MaskedColumn, Table
from numpy.typing import NDArray

from teravox import headers, messages
from teravox.errors import UsageError

_BLANK_INTEGER = np.iinfo(np.int64).min
_NUMBER_TYPES = (np.float64, np.float32, np.int32, np.int64)


class TableCollector:
    """Gathers the parts of a table. Blank cells are masked."""

    def __init__(self) -> None:
        self._first: Any = None
        self._cells: list[list[NDArray[Any]]] = []

    def take(self, packed: bytes) -> None:
        self.add(messages.Table.FromString(packed))

    def add(self, part: Any) -> None:
        self._first = self._first or part
        self._cells.append([_cells_in(column) for column in part.columns])

    def table(self) -> Table:
        parts = zip(self._first.columns, zip(*self._cells, strict=True), strict=True)
        return Table([_column(*one) for one in parts], copy=False)


def _cells_in(column: Any) -> NDArray[Any]:
    if column.joined_texts or column.texts or column.type == column.TEXT:
        texts = column.joined_texts.split(b"\0")[:-1] or column.texts
        return np.array([messages.text_of(text) for text in texts], str)
    if column.integers:
        return np.array(column.integers, np.int64)
    return np.array(column.values, np.float64)


def _column(described: Any, parts: Sequence[NDArray[Any]]) -> Column:
    cells = np.concatenate([part for part in parts if len(part)] or parts[:1])
    if cells.dtype.kind == "U":
        is_blank = cells == ""
    else:
        is_blank = cells == _BLANK_INTEGER if cells.dtype.kind == "i" else np.isnan(cells)
    if described.type != described.TEXT:
        kind = _NUMBER_TYPES[described.type]
        filled = np.where(is_blank, np.array(0).astype(cells.dtype), cells).astype(kind)
        cells = np.where(is_blank, kind(np.nan), filled) if filled.dtype.kind == "f" else filled
    meta = {
        name: messages.text_of(text)
        for name in ("ucd", "frame")
        if (text := getattr(described, name))
    }
    unit = headers.unit_or_text(messages.text_of(described.unit)) if described.unit else None
    fields = {"name": messages.text_of(described.name), "unit": unit, "meta": meta}
    return (
        MaskedColumn(cells, mask=is_blank, **fields) if is_blank.any() else Column(cells, **fields)
    )


def boxes_in(table: Any) -> Table:
    """Return the half-open bounds x0 to z1 of a table that has those, or a catalogue's x_min on."""
    table = table if isinstance(table, Table) else Table.read(table)
    half_open = [axis + end for axis in "xyz" for end in "01"]
    inclusive = [axis + end for axis in "xyz" for end in ("_min", "_max")]
    names = half_open if set(half_open) <= set(table.colnames) else inclusive
    if not set(names) <= set(table.colnames) or len(table) == 0:
        raise UsageError(
            "boxes needs rows with x0, x1, y0, y1, z0 and z1, or x_min and so on", "boxes"
        )
    bounds = np.array([np.ma.filled(np.ma.array(table[name], float), np.nan) for name in names])
    bounds[1::2] += names is inclusive
    if np.any(bounds != np.floor(bounds)) or np.any(bounds[1::2] < bounds[::2]):
        raise UsageError(
            "the bounds of boxes must be whole numbers of voxels, in rising order", "boxes"
        )
    return Table(list(bounds.astype(np.int64)), names=half_open)


def frame_of(table: Table) -> str:
    """Return the sky frame that a table's columns have from the service, such as "FK4 1950"."""
    frames = {(column.info.meta or {}).get("frame") for column in table.columns.values()} - {None}
    return str(frames.pop()) if len(frames) == 1 else ""


def as_fits(table: Table) -> bytes:
    """Return a table as a FITS file, with its text in UTF-8 and its columns' UCDs."""
    plain = Table(table, copy=False, meta={})
    plain.meta = {key: table.meta[key] for key in ("RADESYS", "EQUINOX") if key in table.meta}
    for name, column in plain.columns.items():
        if not isinstance(column, Column):
            raise UsageError(f"the column '{name}' holds objects; give each coordinate its own")
    plain.convert_unicode_to_bytestring()
    try:
        hdu = fits.table_to_hdu(plain, character_as_bytes=True)
    except (TypeError, ValueError) as error:
        raise UsageError(f"the table cannot be sent: {error}") from None
    for number, column in enumerate(plain.columns.values(), 1):
        if "ucd" in column.meta:
            hdu.header[f"TUCD{number}"] = column.meta["ucd"]
    packed = io.BytesIO()
    hdu.writeto(packed)
    return packed.getvalue()
