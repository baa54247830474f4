"""Turns keywords into the text of a command's options, which the service then parses."""

import json
import os
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import astropy.units as u
import numpy as np
from astropy.wcs.utils import wcs_to_celestial_frame

from teravox.beams import degrees_of
from teravox.errors import Error, UsageError
from teravox.grid import Grid

_IN_THE_CUBES_UNIT = {"above", "level", "levels", "max", "min", "range", "sigma"}
_IN_BARE_DEGREES = {"azimuth", "elevation"}
_UNITS = {u.deg: "deg", u.Hz: "Hz", u.m / u.s: "m/s", u.m: "m", u.pix: "pix", u.one: ""}
_LARGEST_FILE_BYTES = 15 << 20


def option_texts(
    options: Mapping[str, Any], grid: Grid | None = None, unit: u.UnitBase | None = None
) -> dict[str, bytes]:
    """Return what would be typed for each option. `grid` and `unit` are the cube's."""
    texts = {}
    for keyword, value in options.items():
        name = keyword.removesuffix("_")
        if name == "dilate" and value is False:
            name, value = "no_dilate", True
        if value is None or value is False:
            continue
        try:
            if name in ("region", "tf"):
                texts[name] = _content(value)
                continue
            if hasattr(value, "transform_to") and grid is not None:
                value = _position(value, grid, options.get("sky_frame"))
            elif name in _IN_THE_CUBES_UNIT and unit is not None:
                value = _numbers(value, unit)
            elif name in _IN_BARE_DEGREES:
                value = _numbers(value, u.deg)
            elif name == "circle" and hasattr(value[0], "transform_to") and grid is not None:
                value = [*_position(value[0], grid, options.get("sky_frame")), *value[1:]]
            texts[name] = os.fsencode(_typed(name, value))
        except (u.UnitsError, TypeError) as error:
            raise UsageError(f"{keyword}: {error}", name) from None
    return texts


def flags_of(texts: Mapping[str, bytes]) -> list[str]:
    """Return options as the words of a command line."""
    flags = {"--" + name.replace("_", "-"): os.fsdecode(text) for name, text in texts.items()}
    return [f"{flag}={text}" if text else flag for flag, text in flags.items()]


def _typed(name: str, value: Any) -> str:
    if value is True:
        return ""
    if name in ("box", "exclude", "channels") and not isinstance(value, str):
        is_one = isinstance(value, slice) or (name == "exclude" and _is_pair(value))
        if name != "channels" or is_one:
            return ",".join(map(_range, [value] if is_one else value))
    return _text(value, "x" if name == "size" else ",")


def _text(value: Any, separator: str = ",") -> str:
    if isinstance(value, str | os.PathLike):
        return os.fsdecode(value)
    if isinstance(value, u.UnitBase):
        return "Jy/pixel" if value == u.Jy / u.pix else str(value).replace(" / ", "/")
    if hasattr(value, "major"):
        return _text(degrees_of(value) * u.deg)
    if isinstance(value, list | tuple | range) or np.ndim(value) > 0:
        return separator.join(map(_text, value))
    if isinstance(value, u.Quantity):
        for unit, suffix in _UNITS.items():
            if value.unit.is_equivalent(unit):
                return _text(value.to_value(unit)) + suffix
        raise TypeError(f"'{value.unit}' is not a unit of angle, frequency, wavelength or velocity")
    if isinstance(value, int | float | np.number):
        number = float(value)
        return str(int(value)) if number.is_integer() and abs(number) < 1e18 else repr(number)
    raise TypeError(f"a {type(value).__name__} is not a value that it takes")


def _is_pair(value: Any) -> bool:
    return len(value) == 2 and all(
        np.ndim(end) == 0 and not isinstance(end, slice | str) for end in value
    )


def _range(bounds: Any) -> str:
    if isinstance(bounds, str):
        return bounds
    if isinstance(bounds, slice):
        ends = [bounds.start, bounds.stop, *([] if bounds.step is None else [bounds.step])]
    else:
        ends = [None, None] if bounds is None else list(bounds)
    between = "~" if any(isinstance(end, u.Quantity) for end in ends) else ":"
    return between.join("" if end is None else _text(end) for end in ends)


def _numbers(value: Any, unit: u.UnitBase) -> Any:
    if isinstance(value, list | tuple):
        return [_numbers(one, unit) for one in value]
    return value.to_value(unit) if isinstance(value, u.Quantity) else value


def _position(place: Any, grid: Grid, sky_frame: str | None) -> list[u.Quantity]:
    if sky_frame is None and not grid.sky.has_celestial:
        raise TypeError("the cube has no sky coordinates")
    frame = sky_frame.lower() if sky_frame else wcs_to_celestial_frame(grid.sky)
    angles = place.transform_to(frame, merge_attributes=False).spherical
    return [angles.lon, angles.lat]


def _content(value: Any) -> bytes:
    """Return a region or a transfer function, given as a file, as text or as an object."""
    if isinstance(value, Mapping):
        return json.dumps(value).encode()
    if hasattr(value, "serialize"):
        return str(value.serialize(format="ds9", precision=12)).encode()
    if isinstance(value, str) and not os.path.exists(value) and set(value) & set("([;\n{"):
        return value.encode()
    try:
        with Path(value).expanduser().open("rb") as file:
            content = file.read(_LARGEST_FILE_BYTES + 1)
    except OSError as error:
        raise Error(f"{value}: cannot read the file: {error.strerror}") from None
    if len(content) > _LARGEST_FILE_BYTES:
        raise Error(f"{value}: the file is over 15 MiB, which is the limit")
    return content
