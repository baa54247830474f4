"""Takes the parts of the service's images, into arrays or straight into a file."""

import io
import math
import os
import secrets
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

from teravox import headers, messages
from teravox.errors import ExistingFileError
from teravox.session import PathName

_BLOCK_BYTES = 2880


@dataclass
class Image:
    values: NDArray[np.float32]
    cards: str
    extensions: list[Any] = field(default_factory=list)


class ImageCollector:
    """Gathers a request's images."""

    def __init__(self) -> None:
        self.images: list[Image] = []
        self._filled = 0

    def take(self, packed: bytes) -> None:
        part = messages.ImagePart.FromString(packed)
        if part.HasField("start"):
            self.images.append(Image(np.empty(part.start.shape[::-1], "f4"), part.start.cards))
            self._filled = 0
        elif part.HasField("values"):
            values = np.frombuffer(part.values, "<f4")
            self.images[-1].values.reshape(-1)[self._filled : self._filled + len(values)] = values
            self._filled += len(values)
        else:
            primary = fits.PrimaryHDU().header.tostring().encode()
            self.images[-1].extensions += fits.HDUList.fromstring(primary + part.extensions)[1:]


class ImageWriter:
    """Writes a request's one image as its parts arrive, so that it need not fit in memory.

    The file has the service's header and extensions, unless others are given here.
    """

    def __init__(
        self, file: BinaryIO, header: fits.Header | None = None, extensions: Sequence[Any] = ()
    ) -> None:
        self._file, self._header, self._extensions = file, header, extensions
        self._unwritten = 0

    def take(self, packed: bytes) -> None:
        part = messages.ImagePart.FromString(packed)
        if part.HasField("start"):
            self._unwritten = math.prod(part.start.shape)
            header = self._header or headers.complete_header(
                part.start.shape[::-1], -32, fits.Header.fromstring(part.start.cards)
            )
            self._file.write(header.tostring().encode("ascii", errors="replace"))
        elif part.HasField("values"):
            values = np.frombuffer(part.values, "<f4")
            self._file.write(values.astype(">f4").data)
            self._unwritten -= len(values)
            if self._unwritten == 0:
                self._finish_image()
        elif self._header is None:
            self._file.write(part.extensions)

    def _finish_image(self) -> None:
        self._file.write(bytes(-self._file.tell() % _BLOCK_BYTES))
        if self._extensions:
            packed = io.BytesIO()
            fits.HDUList([fits.PrimaryHDU(), *self._extensions]).writeto(packed)
            self._file.write(packed.getvalue()[_BLOCK_BYTES:])


@contextmanager
def output_file(name: PathName, overwrite: bool) -> Iterator[BinaryIO]:
    """Open a file that gets its name only once it is whole. A replaced file keeps its mode."""
    path = Path(name).expanduser().resolve()
    refusal = ExistingFileError(f"{name}: the file exists; give overwrite=True to replace it")
    if path.exists() and not overwrite:
        raise refusal
    partial = path.with_name(f".{path.name}.{secrets.token_hex(4)}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            if path.exists():
                if not overwrite:
                    raise refusal
                os.fchmod(file.fileno(), path.stat().st_mode & 0o7777)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)
