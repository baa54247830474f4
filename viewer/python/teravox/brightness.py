"""Factors between units of brightness, for each channel."""

from collections.abc import Callable
from typing import Any

import astropy.units as u
import numpy as np
from astropy.wcs.utils import proj_plane_pixel_area

from teravox.beams import Beam
from teravox.errors import UsageError
from teravox.grid import Grid

_INTENSITY = u.Jy / u.sr


def brightness_factors(grid: Grid, old: u.UnitBase, new: u.UnitBase, equivalencies: Any) -> Any:
    """Return the factor that turns `old` into `new`, as a number or for each channel."""
    if old.is_equivalent(new):
        return old.to(new)
    if equivalencies and old.is_equivalent(new, equivalencies):
        factor = old.to(new, 1.0, equivalencies)
        if not np.allclose(old.to(new, 2.0, equivalencies), 2 * factor, atol=0):
            raise UsageError("that equivalency is not a factor, and only factors are supported")
        return factor
    kinds: dict[u.UnitBase, Callable[[], Any]] = {
        _INTENSITY: lambda: 1,
        u.K: lambda: u.K.to(_INTENSITY, 1, u.brightness_temperature(_frequencies(grid))),
        u.Jy / u.beam: lambda: 1 / _beam_areas(grid),
        u.Jy / u.pix: lambda: 1 / _pixel_area(grid),
    }
    bases = [
        next((kind for kind in kinds if unit.is_equivalent(kind)), None) for unit in (old, new)
    ]
    if bases[0] is None or bases[1] is None:
        raise UsageError(f"'{old}' cannot be converted to '{new}'")
    return old.to(bases[0]) * kinds[bases[0]]() / (new.to(bases[1]) * kinds[bases[1]]())


def _frequencies(grid: Grid) -> u.Quantity:
    reference = grid.reference()
    reference.axis_changes.add(spectral_type="FREQ")
    return Grid.of(grid.stored.hold, reference).spectral_axis


def _beam_areas(grid: Grid) -> Any:
    if len(grid.beams) == 0:
        raise UsageError("values per beam need a beam; open the cube with beam=, or use with_beam")
    areas = Beam(*(grid.beams.T * u.deg)).sr.value
    return np.where(areas > 0, areas, np.nan)


def _pixel_area(grid: Grid) -> Any:
    if not grid.sky.has_celestial:
        raise UsageError("values per pixel need sky coordinates, and the cube has none")
    return (proj_plane_pixel_area(grid.sky) * u.deg**2).to_value(u.sr)
