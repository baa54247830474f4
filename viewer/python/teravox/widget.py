"""The live 3D view for notebooks. Its frames pass through the kernel, so it needs no other port."""

from collections.abc import Mapping
from importlib import resources
from typing import Any

import anywidget
import astropy.units as u
import numpy as np
import traitlets

from teravox import messages
from teravox.cube import Cube
from teravox.errors import Error, UsageError
from teravox.products import Spectrum

_FILES = resources.files("teravox")
_LONGEST_SIDE = 2400
_PLOTTED_POINTS = 4000
_PLOTTED_UNITS = {u.Hz: (u.GHz, u.MHz), u.m / u.s: (u.km / u.s,), u.m: (u.m, u.mm, u.um, u.nm)}


class CubeView(anywidget.AnyWidget):
    """What `Cube.view` returns. Setting its attributes changes the picture, and the reverse.

    Attributes
    ----------
    azimuth, elevation : float
        The camera's angles in degrees, as `Cube.render` takes them.
    zoom : float
        At 1, the cube's diagonal fills the picture's height.
    threshold : float
        Fainter values are not shown. It is in the cube's unit, or with `sigma_clip` in sigma.
    pixel : tuple or None
        The x and y of the source that was last clicked.
    spectrum : Spectrum or None
        The spectrum of that pixel.
    """

    _esm = _FILES.joinpath("widget.js").read_text(encoding="utf-8")
    _css = _FILES.joinpath("widget.css").read_text(encoding="utf-8")

    azimuth = traitlets.Float().tag(sync=True)
    elevation = traitlets.Float().tag(sync=True)
    zoom = traitlets.Float(1, min=0.25, max=64).tag(sync=True)
    threshold = traitlets.Float().tag(sync=True)
    pixel = traitlets.Tuple(default_value=None, allow_none=True)
    _facts = traitlets.Dict().tag(sync=True)

    def __init__(self, cube: Cube, options: Mapping[str, Any]) -> None:
        given = {"azimuth": 30, "elevation": 20, "size": (640, 480), **options}
        if "box" in given:
            raise UsageError("slice the cube, in place of giving the view a box")
        self._cube = cube
        self._options = given  # The request may name cubes among these, which must live on.
        self._request = cube._request("render", given)
        self._first_voxel = [bounds.low.value for bounds in self._request.cube.box]
        if self._request.display.transfer_function:
            raise UsageError("the view's threshold does not go with tf; use render for that")
        self._request.encoding = self._request.JPEG
        self.spectrum: Spectrum | None = None
        first = self._cube._session.call(self._request).reply
        self._request.display.CopyFrom(first.display)
        self._request.camera.CopyFrom(first.camera)
        low, high = first.display.range
        camera = first.camera
        facts = {
            "size": [camera.width, camera.height],
            "shape": list(cube.shape[::-1]),
            "axes": [
                cube._grid.coordinates[f"CTYPE{n}"][:4].rstrip("-") or name
                for n, name in enumerate("xyz", 1)
            ],
            "limits": [min(0, low), high],
            "unit": first.unit,
        }
        super().__init__(
            azimuth=camera.azimuth_deg, elevation=camera.elevation_deg, threshold=low, _facts=facts
        )
        self.on_msg(self._answer)

    def _answer(self, _: Any, asked: dict[str, Any], buffers: Any) -> None:
        """Several outputs may show this widget, so each answer repeats who asked for it."""
        try:
            answer, pixels = (self._pick if asked["kind"] == "pick" else self._frame)(asked)
        except Error as error:
            answer, pixels = {"error": str(error)}, []
        self.send({**answer, "kind": asked["kind"], "asker": asked["asker"]}, pixels)

    def _request_for(self, asked: dict[str, Any]) -> Any:
        request = messages.RenderRequest.FromString(self._request.SerializeToString())
        camera = request.camera
        density = min(asked["density"], _LONGEST_SIDE / max(camera.width, camera.height))
        camera.azimuth_deg, camera.elevation_deg = asked["azimuth"], asked["elevation"]
        camera.width, camera.height = (
            max(1, round(density * n)) for n in (camera.width, camera.height)
        )
        camera.scale *= density * asked["zoom"]
        return request

    def _frame(self, asked: dict[str, Any]) -> tuple[dict[str, Any], list[bytes]]:
        request = self._request_for(asked)
        request.quality = request.FAST if asked["is_moving"] else request.EXACT
        low, high = request.display.range
        request.display.range[:] = (
            asked["threshold"],
            max(high, asked["threshold"] + (high - low) / 20),
        )
        frame = self._cube._session.connection.call(request).reply
        camera = frame.camera
        center = [one.value for one in camera.center.coordinates]
        return {
            "is_exact": frame.quality == request.EXACT and not frame.HasField("rough_fraction"),
            "azimuth": camera.azimuth_deg,
            "elevation": camera.elevation_deg,
            "scale": camera.scale / camera.height,
            "z_scale": camera.z_scale,
            "center": (np.array(center) - self._first_voxel).tolist(),
        }, [frame.pixels]

    def _pick(self, asked: dict[str, Any]) -> tuple[dict[str, Any], list[bytes]]:
        """Take the spectrum through the brightest voxel on the line of sight."""
        frame = self._request_for(asked)
        px = asked["across"] * frame.camera.width - 0.5
        py = (1 - asked["down"]) * frame.camera.height - 0.5
        ray = messages.SpectrumRequest(
            cube=frame.cube, pick={"px": px, "py": py, "camera": frame.camera}
        )
        samples = self._cube._session.connection.call(ray).reply
        if not np.isfinite(samples.values).any():
            return {"error": "only blanks lie along that line of sight"}, []
        point = (
            np.reshape(samples.points, (-1, 3))[np.nanargmax(samples.values)] - self._first_voxel
        )
        x, y, z = (
            np.clip(np.rint(point), 0, np.subtract(self._cube.shape[::-1], 1)).astype(int).tolist()
        )
        self.spectrum = spectrum = self._cube[:, y, x]
        self.pixel = x, y
        # Where channels outnumber the plot's pixels, each group gives its two extremes.
        group = -(-len(spectrum) // _PLOTTED_POINTS)
        starts = np.arange(0, len(spectrum), group)
        extremes = [side.reduceat(spectrum.value, starts) for side in (np.fmin, np.fmax)]
        axis = _readable(spectrum.spectral_axis)
        places = axis.value
        rows = np.column_stack([places[starts], *extremes]).astype("<f8")
        return {
            "voxel": [x, y, z],
            "place": float(places[z]),
            "axis_unit": str(axis.unit),
            "unit": str(spectrum.unit),
        }, [rows.tobytes()]


def _readable(axis: u.Quantity) -> u.Quantity:
    """Headers mostly give SI units, whose numbers are too long for a plot."""
    for unit in _PLOTTED_UNITS.get(axis.unit, ()):
        if abs(axis).max() >= 1 * unit:
            return axis.to(unit)
    return axis
