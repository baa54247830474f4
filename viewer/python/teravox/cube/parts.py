"""Parts of a cube, and other descriptions of the same voxels. None of these reads a voxel."""

from dataclasses import replace
from typing import Any, Self, TypeAlias

import astropy.units as u
import numpy as np

from teravox.beams import degrees_of
from teravox.cube.core import DOPPLER
from teravox.cube.statistics import Statistics
from teravox.errors import UnsupportedError, UsageError, warn
from teravox.grid import Grid
from teravox.lazy_array import LazyArray, box_of, index_of
from teravox.masks import truth_of
from teravox.products import product_on
from teravox.voxels import Shape

_CONVENTIONS = {"radio": "VRAD", "optical": "VOPT", "relativistic": "VELO"}
_TYPE_OF_UNIT = {u.Hz: "FREQ", u.m: "WAVE", u.m**-1: "WAVN", u.J: "ENER"}

Limit: TypeAlias = int | str | u.Quantity


class Parts(Statistics):
    """The slices and masks of a `teravox.Cube`."""

    def __getitem__(self, view: Any) -> Any:
        """Return a cube for slices, a `Map` for one whole number, and a `Spectrum` for two.

        As in spectral-cube, a spectrum has the values that the mask hides, and its `filled_data`
        does not. A step other than 1 makes a copy on the service.
        """
        index = index_of(view, self.shape)
        begin, shape, stride = box_of(index)
        part = self._changed(lambda voxels: voxels.cut(begin, shape))
        if stride != (1, 1, 1):
            part = part._thinned(stride)
        kept = [axis for axis, one in enumerate(index) if isinstance(one, range)]
        if len(kept) == 3:
            return part
        inner = tuple(slice(None) if axis in kept else 0 for axis in range(3))
        values = part.filled_data[inner]
        if kept == [0] and part._unmasked is not part._filled:
            return product_on(part._grid, kept, part.unmasked_data[inner], np.isnan(values))
        return product_on(part._grid, kept, values)

    def _thinned(self, stride: Shape) -> Self:
        def thin(voxels: LazyArray) -> LazyArray:
            return self._derived(voxels.strided(stride))._filled

        return self._changed(thin)

    def closest_spectral_channel(self, value: u.Quantity) -> int:
        """Return the number of the channel that is nearest to a spectral value."""
        axis = self.spectral_axis
        try:
            wanted = u.Quantity(value).to(axis.unit, u.spectral())
        except u.UnitsError:
            raise UsageError(
                f"the spectral axis is in '{axis.unit}', to which {value} does not convert; use "
                "with_spectral_unit first"
            ) from None
        return int(np.argmin(abs(axis - wanted)))

    def spectral_slab(self, lo: u.Quantity, hi: u.Quantity) -> Self:
        """Return the channels that are nearest to two values, and those between them.

        Examples
        --------
        >>> line = cube.spectral_slab(cube.spectral_axis[5], cube.spectral_axis[25])
        """
        first, last = sorted(map(self.closest_spectral_channel, (lo, hi)))
        slab: Self = self[first : last + 1]
        return slab

    def subcube(
        self,
        xlo: Limit = "min",
        xhi: Limit = "max",
        ylo: Limit = "min",
        yhi: Limit = "max",
        zlo: Limit = "min",
        zhi: Limit = "max",
        rest_value: None = None,
    ) -> Self:
        """Return a box. Limits in voxels leave out their upper end, and world limits include it."""
        nz, ny, nx = self.shape
        low = self._corner(xlo, ylo, (0, 0))
        high = self._corner(xhi, yhi, (nx - 1, ny - 1))
        channels = [self._channel(zlo, 0), self._channel(zhi, nz)]
        is_sky = hasattr(xhi, "unit"), hasattr(yhi, "unit")
        includes_x = is_sky[0] or (is_sky[1] and isinstance(xhi, str))
        includes_y = is_sky[1] or (is_sky[0] and isinstance(yhi, str))
        limits = [
            (*sorted(channels), hasattr(zhi, "unit")),
            (*sorted((low[1], high[1])), includes_y),
            (*sorted((low[0], high[0])), includes_x),
        ]
        box: Self = self[tuple(slice(lo, hi + included) for lo, hi, included in limits)]
        return box

    def _channel(self, limit: Limit, default: int) -> int:
        if isinstance(limit, str):
            return default
        if not isinstance(limit, u.Quantity):
            return int(limit)
        least, greatest = self.spectral_extrema
        if limit.unit.is_equivalent(least.unit) and not least <= limit <= greatest:
            warn(f"{limit} lies beyond the channels, so the nearest one is taken")
        return self.closest_spectral_channel(limit)

    def _corner(self, x: Limit, y: Limit, outer: tuple[int, int]) -> tuple[int, int]:
        """Return a corner of `subcube` in pixels. `outer` is the cube's own on that side."""
        sky, is_high = self._grid.sky, outer != (0, 0)
        given = [x, y]
        if not any(isinstance(limit, u.Quantity) for limit in given):
            pixel = [outer[n] + is_high if isinstance(given[n], str) else given[n] for n in (0, 1)]
            return int(pixel[0]), int(pixel[1])
        for n in (0, 1):
            if isinstance(given[n], str):
                given[n] = self.world_extrema[n][int((sky.wcs.cdelt[n] > 0) == is_high)]
        if all(isinstance(limit, u.Quantity) for limit in given):
            place = sky.all_world2pix(*(u.Quantity(one).to_value(u.deg) for one in given), 0)
            nearest = np.clip(np.floor(np.add(place, 0.5)), 0, np.subtract(self.shape[:0:-1], 1))
            return int(nearest[0]), int(nearest[1])
        # One limit is a pixel, and the other is sought along that pixel's row or column.
        sought = 0 if isinstance(x, u.Quantity) else 1
        line: list[Any] = [int(given[1 - sought]) - is_high] * 2
        line[sought] = np.arange(self.shape[2 - sought])
        distance = abs(sky.all_pix2world(*line, 0)[sought] * u.deg - given[sought])
        given[sought] = int(np.argmin(distance))
        return int(given[0]), int(given[1])

    def subcube_slices_from_mask(
        self, region_mask: Any, spatial_only: bool = False
    ) -> tuple[slice, slice, slice]:
        """Return the slices of the smallest box around all that a mask includes."""
        marks = LazyArray(self._grid, truth_of(region_mask, self._grid))
        marked = marks.with_formula("where({0}, 1, nan)")
        counter = self._of(marked, marked, u.one)
        pixels = counter._reduce("COUNT", (0,))[..., 0]
        if not pixels.any():
            raise UsageError("the mask includes no voxel, and a cube needs at least one")
        channels = np.ones(len(self)) if spatial_only else counter._reduce("COUNT", (1, 2))
        z, y, x = (np.flatnonzero(one).tolist() for one in (channels, pixels.any(1), pixels.any(0)))
        return slice(z[0], z[-1] + 1), slice(y[0], y[-1] + 1), slice(x[0], x[-1] + 1)

    def subcube_from_mask(self, region_mask: Any) -> Self:
        """Return the smallest box around all that a mask includes."""
        box: Self = self[self.subcube_slices_from_mask(region_mask)]
        return box

    def minimal_subcube(self, spatial_only: bool = False) -> Self:
        """Return the smallest box around the voxels that are neither masked nor blank."""
        box: Self = self[self.subcube_slices_from_mask(self.mask, spatial_only)]
        return box

    def with_mask(
        self, mask: Any, inherit_mask: bool = True, wcs_tolerance: float | None = None
    ) -> Self:
        """Return the cube with only the voxels that a mask includes.

        Parameters
        ----------
        mask : Mask or array of bool
            An array may have any shape that broadcasts to the cube's.
        inherit_mask : bool
            Whether the cube's present mask applies too.
        wcs_tolerance : float, optional
            How far the coordinates of the mask's own cube may be off, in degrees and SI units.

        Examples
        --------
        >>> bright = cube.with_mask(cube > 4 * cube.mad_std())
        """
        truth = truth_of(mask, self._grid, wcs_tolerance or 0)
        voxels = self._filled if inherit_mask else self._unmasked
        return self._of(
            self._unmasked, voxels.with_formula("where({1}, {0}, nan)", truth), self.unit
        )

    def mask_channels(self, goodchannels: Any) -> Self:
        """Return the cube with only the channels for which `goodchannels` is true."""
        good = np.asarray(goodchannels, bool)
        if good.shape != self.shape[:1]:
            raise UsageError(f"give one boolean for each of the {len(self)} channels")
        return self.with_mask(good[:, None, None])

    def with_beam(self, beam: Any, raise_error_jybm: bool = True) -> Self:
        """Return the same values under another beam. `convolve_to` changes the resolution."""
        if raise_error_jybm and len(self._grid.beams) and self.unit.is_equivalent(u.Jy / u.beam):
            raise UsageError(
                "another beam would change the flux of values per beam; use convolve_to, or give "
                "raise_error_jybm=False"
            )
        reference = self._grid.reference()
        reference.beam[:] = degrees_of(beam)
        return self._described_by(reference, self._grid.spectral_unit)

    def with_spectral_unit(
        self, unit: Any, velocity_convention: Any = None, rest_value: u.Quantity | None = None
    ) -> Self:
        """Return the same channels, described in another unit.

        Parameters
        ----------
        unit : Unit
            Any unit of frequency, vacuum wavelength or velocity.
        velocity_convention : {"radio", "optical", "relativistic"}, optional
            This is needed for a velocity, unless the axis is one already.
        rest_value : Quantity, optional
            The line's rest frequency or wavelength. The default is the header's.

        Examples
        --------
        >>> cube.with_spectral_unit(u.km / u.s, velocity_convention="radio").spectral_axis
        """
        unit, old = u.Unit(unit), self._grid.spectral_type
        new = _spectral_type(unit, velocity_convention, old)
        if (old, new) == ("AWAV", "WAVE"):
            warn("the wavelengths were in air, and are now in vacuum, as in spectral-cube")
        reference = self._grid.reference()
        if rest_value is None and new == old:
            return self._changed(lambda voxels: voxels.on(replace(self._grid, spectral_unit=unit)))
        rest = {}
        if rest_value is not None:
            rest["rest_frequency_hz"] = u.Quantity(rest_value).to_value(u.Hz, u.spectral())
            # Another line has other velocities at the same frequencies.
            has_rest = self._grid.description.reply.HasField("rest_frequency_hz")
            if old in DOPPLER and new in DOPPLER and has_rest:
                reference.axis_changes.add(spectral_type="FREQ")
        reference.axis_changes.add(spectral_type=new, **rest)
        return self._described_by(reference, unit)

    def _described_by(self, reference: Any, spectral_unit: u.UnitBase) -> Self:
        grid = Grid.of(self._grid.stored.hold, reference, spectral_unit)
        return self._changed(lambda voxels: voxels.on(grid))


def _spectral_type(unit: u.UnitBase, convention: Any, old: str) -> str:
    named = _CONVENTIONS | {function: name for name, function in DOPPLER.items()}
    if convention is not None and convention not in named:
        raise UsageError("velocity_convention is radio, optical or relativistic")
    if unit.is_equivalent(u.m / u.s):
        if convention is None and old not in DOPPLER:
            raise UsageError(
                "a velocity needs velocity_convention='radio', 'optical' or 'relativistic'"
            )
        return str(named.get(convention, old))
    for si_unit, name in _TYPE_OF_UNIT.items():
        if unit.is_equivalent(si_unit):
            return name
    raise UnsupportedError(f"'{unit}' is not a unit of frequency, wavelength or velocity")
