"""Where a cube's voxels lie: its coordinates, its beams and the rest of its header."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from astropy.wcs.utils import proj_plane_pixel_scales
from numpy.typing import NDArray

from teravox import headers, messages
from teravox.beams import beams_table
from teravox.session import Hold
from teravox.voxels import Shape, Stored, as_shape

SPECTRAL_AXIS = 3


class Description:
    """What the service says of a whole cube. All its parts share this."""

    def __init__(self, reply: Any) -> None:
        self.reply = reply
        self.begin = as_shape(reply.box.begin[::-1])
        self.shape = as_shape(np.subtract(reply.box.end, reply.box.begin)[::-1])
        self.coordinates = fits.Header.fromstring(reply.wcs_cards)
        self.beams = np.array(reply.beams).reshape(-1, 3)
        self.is_tabulated = bool(reply.frame.type) and not self.coordinates["CTYPE3"]
        if reply.spectral:
            self.axis_unit = u.Unit(reply.frame.unit)
            self.channels = np.array(reply.spectral)[1:-1]
        elif reply.frame.other_type:
            self.axis_unit = headers.unit_named(reply.frame.unit)
            numbers = self.begin[0] + np.arange(self.shape[0]) + 1 - self.coordinates["CRPIX3"]
            self.channels = self.coordinates["CRVAL3"] + self.step * numbers
        else:
            self.axis_unit, self.channels = u.pix, np.arange(self.shape[0], dtype=np.float64)

    @property
    def step(self) -> float:
        """The step along z at the reference channel."""
        return float(self.coordinates["CDELT3"] * self.coordinates.get("PC3_3", 1))

    @cached_property
    def observation(self) -> fits.Header:
        return headers.observation_in(self.reply.cards)

    @cached_property
    def stated_axis_unit(self) -> u.UnitBase:
        """The unit in which the file gives its spectral axis."""
        cards = self.reply.cards
        for start in range(0, len(cards), 80):
            if cards.startswith("CUNIT", start) and cards[start + 5 : start + 8].strip().isdigit():
                stated = fits.Card.fromstring(cards[start : start + 80]).value
                unit = u.Unit(str(stated), parse_strict="silent")
                if self.reply.spectral and unit.is_equivalent(self.axis_unit):
                    return unit
        return self.axis_unit


@dataclass(frozen=True, eq=False)
class Grid:
    """A box of a cube on the service, which gives its header to what is calculated on it."""

    stored: Stored
    overrides: bytes
    """A packed CubeRef with the corrections and changes to the cube's own header."""
    description: Description
    spectral_unit: u.UnitBase

    @classmethod
    def of(cls, hold: Hold, reference: Any, spectral_unit: u.UnitBase | None = None) -> "Grid":
        """Ask the service about a cube. `reference` may have a box and overrides."""
        reference.path = hold.path
        reply = hold.session.call(messages.HeaderRequest(cube=reference)).reply
        choice = messages.CubeRef(
            path=hold.path, hdu=reference.hdu, stokes=reference.stokes, edition=reply.edition
        )
        overrides = messages.CubeRef.FromString(reference.SerializeToString())
        for field in ("path", "hdu", "stokes", "edition", "box"):
            overrides.ClearField(field)
        begin = as_shape(reply.selected.begin[::-1])
        shape = as_shape(np.subtract(reply.selected.end[::-1], begin))
        description = Description(reply)
        if spectral_unit is None or not spectral_unit.is_equivalent(description.axis_unit):
            spectral_unit = description.stated_axis_unit
        stored = Stored(hold, choice.SerializeToString(), begin, shape)
        return cls(stored, overrides.SerializeToString(), description, spectral_unit)

    @property
    def shape(self) -> Shape:
        return self.stored.shape

    @property
    def spectral_type(self) -> str:
        return str(self.description.reply.frame.type)

    def reference(self) -> Any:
        reference = self.stored.reference()
        reference.MergeFromString(self.overrides)
        return reference

    def cut(self, begin: Shape, shape: Shape) -> "Grid":
        return replace(self, stored=self.stored.cut(begin, shape, self.shape))

    @cached_property
    def _channels(self) -> slice:
        first = self.stored.begin[0] - self.description.begin[0]
        return slice(first, first + self.shape[0])

    @property
    def spectral_axis(self) -> u.Quantity:
        values = self.description.channels[self._channels] * self.description.axis_unit
        return values.to(self.spectral_unit)

    @property
    def channel_widths(self) -> u.Quantity:
        """Each channel reaches halfway to its neighbours, or to the cube's outer face."""
        known = self.description
        if not known.reply.spectral:
            widths = np.full(self.shape[0], abs(known.step) if known.reply.frame.other_type else 1)
        else:
            first, last = known.reply.spectral[0], known.reply.spectral[-1]
            edges = [first, *(known.channels[1:] + known.channels[:-1]) / 2, last]
            widths = np.abs(np.diff(edges))[self._channels]
        return (widths * known.axis_unit).to(self.spectral_unit)

    @property
    def beams(self) -> NDArray[np.float64]:
        """The widths and angle in degrees: no row, one for all channels, or one for each."""
        beams = self.description.beams
        return beams[self._channels] if len(beams) > 1 else beams

    @cached_property
    def coordinates(self) -> fits.Header:
        """The cards of the box's world coordinates."""
        header = self.description.coordinates.copy()
        for axis, first in enumerate(self.stored.begin[::-1], 1):
            header[f"CRPIX{axis}"] -= first
        if self.description.is_tabulated:
            header.update(CTYPE3=f"{self.spectral_type}-TAB", CRPIX3=1.0, CRVAL3=1.0, CDELT3=1.0)
            header.update(CUNIT3=headers.unit_text(self.description.axis_unit))
            header.update(PS3_0="WCS-TAB", PS3_1="COORDS")
        elif self.spectral_type:
            scale = self.description.axis_unit.to(self.spectral_unit)
            header.update(CRVAL3=scale * header["CRVAL3"], CDELT3=scale * header["CDELT3"])
            header["CUNIT3"] = headers.unit_text(self.spectral_unit), ""
            header.comments["CRVAL3"] = header.comments["CDELT3"] = ""
        return header

    def extensions(self, axes: Sequence[int]) -> list[Any]:
        """Return the tables that an image with these axes needs."""
        tables = []
        if SPECTRAL_AXIS in axes and self.description.is_tabulated:
            channels = self.description.channels[self._channels]
            tables.append(headers.lookup_table(channels, self.description.axis_unit))
        if SPECTRAL_AXIS in axes and len(self.beams) > 1:
            tables.append(beams_table(self.beams))
        return tables

    def cards(self, axes: Sequence[int]) -> fits.Header:
        """Return the coordinates and the beam of an image with these axes, which count from 1."""
        header = headers.with_axes(self.coordinates, axes)
        if (1 in axes) != (2 in axes):
            # One sky axis has no coordinates by itself, so it measures from the first pixel.
            scale = proj_plane_pixel_scales(self.sky)[axes[0] - 1]
            for key in [key for key in header if key.startswith(("PC1_", "PV1_"))]:
                del header[key]
            header.update(CTYPE1="OFFSET", CRPIX1=1.0, CRVAL1=0.0, CDELT1=scale)
        valid = self.beams[self.beams[:, 0] > 0]
        if len(valid) > 0:
            typical = valid[np.argsort(valid[:, 0] * valid[:, 1])[len(valid) // 2]]
            header.update(zip(("BMAJ", "BMIN", "BPA"), typical.tolist(), strict=True))
        if SPECTRAL_AXIS in axes and len(self.beams) > 1:
            header["CASAMBM"] = True, "Each channel's beam is in the BEAMS table"
        return header

    @cached_property
    def sky(self) -> WCS:
        return headers.wcs_of(headers.with_axes(self.coordinates, (1, 2)))

    def matches(self, other: "Grid", tolerance: float = 0) -> bool:
        """Say whether two grids of one shape agree to 1% of a voxel, plus a world `tolerance`."""
        if self.stored == other.stored:
            return True
        ours, theirs = self.spectral_axis, other.spectral_axis
        if not ours.unit.is_equivalent(theirs.unit):
            return False
        apart = abs(ours - theirs).si.value
        x, y = np.meshgrid(*(np.linspace(0, length - 1, 3) for length in self.shape[:0:-1]))
        there = other.sky.all_world2pix(*self.sky.all_pix2world(x, y, 0), 0, quiet=True)
        slack = 0.01 + tolerance / min(proj_plane_pixel_scales(self.sky))
        return bool(
            np.all(apart <= 0.01 * self.channel_widths.si.value + tolerance)
            and list(self.sky.wcs.ctype) == list(other.sky.wcs.ctype)
            and not np.any(np.hypot(there[0] - x, there[1] - y) > slack)
        )
