"""Takes the parts of an isosurface."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from teravox import messages


class MeshCollector:
    def __init__(self) -> None:
        self._points = [np.empty(0, np.float32)]
        self._faces = [np.empty(0, np.uint32)]

    def take(self, packed: bytes) -> None:
        part = messages.MeshPart.FromString(packed)
        self._points.append(np.array(part.vertices, np.float32))
        self._faces.append(np.array(part.triangles, np.uint32))

    def arrays(self) -> dict[str, NDArray[Any]]:
        """Return each vertex's x, y and z, and each triangle's three vertices."""
        parts: dict[str, Any] = {"points": self._points, "faces": self._faces}
        return {name: np.concatenate(arrays).reshape(-1, 3) for name, arrays in parts.items()}
