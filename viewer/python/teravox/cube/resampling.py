"""Cubes at another resolution or on another grid. The clients make each at once, and keep it."""

from typing import Any, Self

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs.utils import proj_plane_pixel_area

from teravox import messages
from teravox.absent import accept_hints
from teravox.beams import degrees_of, squared_widths
from teravox.cube.arithmetic import Arithmetic
from teravox.cube.statistics import axes_in
from teravox.errors import UnsupportedError, UsageError, warn
from teravox.grid import Grid
from teravox.voxels import Formula, broadcast_upload

_METHODS = {
    "bilinear": "INTERPOLATE",
    1: "INTERPOLATE",
    "nearest-neighbor": "NEAREST",
    0: "NEAREST",
}
_USUAL_CONVOLUTION = {
    "boundary": "fill",
    "fill_value": 0,
    "nan_treatment": "interpolate",
    "preserve_nan": True,
}


class Resampling(Arithmetic):
    """The smoothing and regridding of a `teravox.Cube`, as spectral-cube does them."""

    def convolve_to(self, beam: Any, convolve: Any = None, **hints: Any) -> Self:
        """Return the cube at a wider beam. Values per beam are scaled, which keeps their flux.

        As in spectral-cube, the sky beyond the edges counts as 0. ``smooth(to_beam=beam)`` leaves
        it out instead, so that the edges do not darken.

        Examples
        --------
        >>> soft = cube.convolve_to(teravox.Beam(60 * u.arcsec, 60 * u.arcsec, 0 * u.deg))
        """
        _require_astropys(convolve)
        accept_hints("convolve_to", hints, allow_smaller=False, **_USUAL_CONVOLUTION)
        target = {"beam": degrees_of(beam)}
        if _is_kernel_thin(self._grid, target["beam"]):
            warn(
                "the kernel is under 2 pixels wide, so this differs from spectral-cube's result: "
                "Teravox gives the kernel its true width, and spectral-cube samples it"
            )
        request = messages.SmoothRequest(to_beam=target, pads_with_zeros=True)
        return self._resampled("convolve_to", request)

    def spectral_smooth(self, kernel: Any, convolve: Any = None, **hints: Any) -> Self:
        """Return the cube with each spectrum convolved by an astropy kernel, or an odd array.

        The kernel is scaled to a sum of 1, and channels beyond the band count as 0.
        """
        _require_astropys(convolve)
        accept_hints("spectral_smooth", hints, **_USUAL_CONVOLUTION)
        weights = np.asarray(getattr(kernel, "array", kernel), np.float64)
        if weights.ndim != 1 or len(weights) % 2 == 0:
            raise UsageError("the kernel needs one axis, of an odd length", "kernel")
        request = messages.SmoothRequest(weights_z=weights, pads_with_zeros=True)
        return self._resampled("spectral_smooth", request)

    def spectral_interpolate(
        self,
        spectral_grid: u.Quantity,
        suppress_smooth_warning: bool = False,
        fill_value: float | None = None,
        **hints: Any,
    ) -> Self:
        """Return each spectrum interpolated linearly at these values, which need not be even.

        Beyond the band, a spectrum has `fill_value` or else the value of its nearest channel.

        Examples
        --------
        >>> finer = cube.spectral_interpolate(np.linspace(*cube.spectral_extrema, 100))
        """
        accept_hints("spectral_interpolate", hints, force_rechunk=True)
        axis = self.spectral_axis
        places = u.Quantity(spectral_grid)
        if places.ndim != 1 or not places.unit.is_equivalent(axis.unit):
            raise UsageError(
                f"the grid needs one axis, in a unit like '{axis.unit}'; use with_spectral_unit"
            )
        width = self._grid.channel_widths.mean()
        if not suppress_smooth_warning and np.any(abs(np.diff(places)) > 2.000001 * width):
            warn("the new channels are over twice as wide, so smooth first to use all the data")
        channels = {"places": places.to_value(self._grid.description.axis_unit)}
        result = self._resampled("spectral_interpolate", messages.RegridRequest(channels=channels))
        for end, other in ((0, -1), (len(self) - 1, 0)):
            is_beyond = (places - axis[end]) * np.sign(axis[end] - axis[other]) > 1e-9 * width
            if is_beyond.any() and (fill_value is None or np.isfinite(fill_value)):
                result = result._extended(is_beyond, self, end, fill_value)
        return result

    def _extended(self, where: Any, old: Self, channel: int, fill_value: float | None) -> Self:
        """Give some channels the values of an old cube's, or one value wherever that has any."""
        plane = old._filled.cut((channel, 0, 0), (1, *self.shape[1:])).operand()
        if fill_value is not None:
            plane = Formula.of("0 * {0} + {1}", plane, float(fill_value))
        flags = broadcast_upload(self._session, where[:, None, None], self.shape)
        return self._changed(lambda new: new.with_formula("where({1}, {2}, {0})", flags, plane))

    def reproject(
        self,
        header: fits.Header,
        order: str | int = "bilinear",
        use_memmap: bool = False,
        filled: bool = True,
        **hints: Any,
    ) -> Self:
        """Return the cube interpolated onto the grid of a header. An image's gives only the sky.

        On larger voxels this uses only some of the data, as in spectral-cube.
        ``regrid(like=header)`` averages them all.
        """
        accept_hints("reproject", hints)
        if order not in _METHODS:
            raise UnsupportedError(
                "Teravox reprojects by 'bilinear' or 'nearest-neighbor'", "order"
            )
        request = messages.RegridRequest(like_header=header_message(header), method=_METHODS[order])
        return (self if filled else self.unmasked_copy())._resampled("reproject", request)

    def downsample_axis(
        self,
        factor: int,
        axis: int,
        estimator: Any = np.nanmean,
        truncate: bool = False,
        **hints: Any,
    ) -> Self:
        """Return the means of blocks of voxels along an axis. `truncate` drops a last, partial one.

        Examples
        --------
        >>> coarse = cube.downsample_axis(3, axis=0)
        """
        accept_hints("downsample_axis", hints)
        if estimator is not np.nanmean:
            raise UnsupportedError("Teravox's only estimator is np.nanmean", "estimator")
        (along,) = axes_in(int(axis))
        block = [int(factor) if one == along else 1 for one in (2, 1, 0)]
        request = messages.RegridRequest(
            bin=block, keeps_remainder=not truncate, method="INTERPOLATE"
        )
        return self._resampled("downsample_axis", request)

    def _resampled(self, method: str, request: Any) -> Self:
        request.cube.CopyFrom(self._filled.reference())
        request.history = f"teravox.Cube.{method}".encode()
        return self._derived(request)


def header_message(header: fits.Header) -> dict[str, Any]:
    """Return the grid of a header, whose NAXISn give its shape, as the protocol has it."""
    lengths = [header.get(f"NAXIS{axis}") for axis in range(1, header.get("NAXIS", 0) + 1)]
    if len(lengths) < 2 or None in lengths:
        raise UsageError("the header needs NAXIS and each NAXISn, which give the grid's shape")
    others = enumerate(lengths[2:], 3)
    channels = [length for n, length in others if header.get(f"CTYPE{n}") != "STOKES"]
    return {"shape": [*lengths[:2], max(channels, default=1)], "cards": header.tostring().encode()}


def _is_kernel_thin(grid: Grid, beam: Any) -> bool:
    """Say whether the kernel that widens any channel's beam to this one is poorly sampled."""
    if len(grid.beams) == 0 or not grid.sky.has_celestial:
        return False
    squares = np.linalg.eigvalsh(squared_widths(beam) - squared_widths(grid.beams))
    pixel = proj_plane_pixel_area(grid.sky)
    return bool(np.any((squares > 1e-6 * pixel) & (squares < 4 * pixel)))


def _require_astropys(convolve: Any) -> None:
    if convolve is not None and not convolve.__module__.startswith("astropy.convolution"):
        raise UnsupportedError("Teravox convolves as astropy does, and cannot run another function")
