"""Statistics and moments, of a whole cube or along its axes."""

from typing import Any, cast

import astropy.units as u
import numpy as np
from numpy.typing import NDArray

from teravox import messages
from teravox.absent import accept_hints
from teravox.cube.core import CubeCore
from teravox.errors import UnsupportedError, UsageError, warn
from teravox.products import Map, product_on

Axes = int | tuple[int, ...] | None

SIGMA_PER_MAD = 1.482602218505602
FWHM_PER_SIGMA = float(np.sqrt(8 * np.log(2)))


class Statistics(CubeCore):
    """The statistics of a `teravox.Cube`.

    Each leaves out masked and blank voxels, and is NaN where there are no others. `axis` is None
    for a number, 0 for a `Map`, (1, 2) for a `Spectrum`, or any other axes in NumPy's order.
    """

    def min(self, axis: Axes = None, how: str = "auto", **hints: Any) -> Any:
        """Return the least value."""
        accept_hints("min", hints)
        return self._summary("MINIMUM", "min", axis)

    def max(self, axis: Axes = None, how: str = "auto", **hints: Any) -> Any:
        """Return the greatest value.

        Examples
        --------
        >>> peak_map = cube.max(axis=0)
        """
        accept_hints("max", hints)
        return self._summary("MAXIMUM", "max", axis)

    def sum(self, axis: Axes = None, how: str = "auto", **hints: Any) -> Any:
        """Return the sum."""
        accept_hints("sum", hints)
        return self._summary("SUM", "sum", axis)

    def mean(self, axis: Axes = None, how: str = "auto", **hints: Any) -> Any:
        """Return the mean."""
        accept_hints("mean", hints)
        return self._summary("MEAN", "mean", axis)

    def std(self, axis: Axes = None, how: str = "auto", ddof: float = 0, **hints: Any) -> Any:
        """Return the standard deviation, with the count less `ddof` as the divisor."""
        accept_hints("std", hints)
        deviation = self._summary("STD", "std", axis)
        if ddof == 0:
            return deviation
        count = self._summary("COUNT", "count", axis).value
        return deviation * np.sqrt(count / np.where(count > ddof, count - ddof, np.nan))

    def percentile(self, q: Any, axis: Axes = None, **hints: Any) -> Any:
        """Return the exact percentile `q`, from 0 to 100, by NumPy's default method.

        Several percentiles give a quantity whose first axis is theirs.
        """
        accept_hints("percentile", hints, method="linear", interpolation="linear")
        wanted, axes = np.asarray(q, np.float64), axes_in(axis)
        if len(axes) == 3:
            values = np.array(self._select(percentiles=wanted.ravel()).percentiles)
            return values.reshape(wanted.shape) << self.unit
        values = self._reduce("PERCENTILES", axes, percentiles=wanted.ravel())
        if wanted.ndim == 0:
            return self._product(axes, values[..., 0] << self.unit)
        return np.moveaxis(values, -1, 0).reshape(wanted.shape + values.shape[:-1]) << self.unit

    def _median(self, axis: Axes) -> Any:
        if len(axes_in(axis)) == 3:
            return self._select().median * self.unit
        return self.percentile(50, axis)

    def mad_std(self, axis: Axes = None, how: str = "auto", **hints: Any) -> Any:
        """Return the noise, as 1.4826 times the exact median distance from the median.

        Examples
        --------
        >>> noise_of_each_channel = cube.mad_std(axis=(1, 2))
        """
        accept_hints("mad_std", hints, ignore_nan=True)
        axes = axes_in(axis)
        if len(axes) == 3:
            return SIGMA_PER_MAD * self._select(mad=True).mad * self.unit
        return self._product(axes, SIGMA_PER_MAD * self._reduce("MAD", axes)[..., 0] << self.unit)

    def argmax(self, axis: int | None = None, how: str = "auto", **hints: Any) -> Any:
        """Return where the greatest value first lies, which is 0 where there is none."""
        accept_hints("argmax", hints)
        return self._place_of("MAXIMUM", axis)

    def argmin(self, axis: int | None = None, how: str = "auto", **hints: Any) -> Any:
        """Return where the least value first lies, which is 0 where there is none."""
        accept_hints("argmin", hints)
        return self._place_of("MINIMUM", axis)

    def argmax_world(self, axis: int, **hints: Any) -> Map:
        """Return a map of the spectral value at which each spectrum peaks. `axis` must be 0."""
        accept_hints("argmax_world", hints)
        return self._spectral_value_of("MAXIMUM", axis)

    def argmin_world(self, axis: int, **hints: Any) -> Map:
        """Return a map of the spectral value at which each spectrum is least. `axis` must be 0."""
        accept_hints("argmin_world", hints)
        return self._spectral_value_of("MINIMUM", axis)

    def moment0(self, axis: int = 0, how: str = "auto") -> Map:
        """Return the integral over the spectral axis, in the cube's spectral unit."""
        return self._moment(0, axis)

    def moment1(self, axis: int = 0, how: str = "auto") -> Map:
        """Return the mean spectral value, weighted by the intensity."""
        return self._moment(1, axis)

    def moment2(self, axis: int = 0, how: str = "auto") -> Map:
        """Return the variance about `moment1`. Its square root is `linewidth_sigma`."""
        return self._moment(2, axis)

    def linewidth_sigma(self, how: str = "auto") -> Map:
        """Return the dispersion, which is NaN where noise has made the variance negative."""
        with np.errstate(invalid="ignore"):
            width: Map = np.sqrt(self.moment2())
        return width

    def linewidth_fwhm(self, how: str = "auto") -> Map:
        """Return the full width at half maximum of a Gaussian with that dispersion."""
        return cast(Map, self.linewidth_sigma() * FWHM_PER_SIGMA)

    def _moment(self, order: int, axis: int) -> Map:
        if axes_in(axis) != (0,) or order not in (0, 1, 2):
            raise UnsupportedError("Teravox has moments of orders 0, 1 and 2, along axis 0 only")
        positions, widths = self.spectral_axis, self._grid.channel_widths
        step = abs(self._grid.description.step) * self._grid.description.axis_unit
        if not self._grid.description.is_tabulated and not u.allclose(widths, step, rtol=1e-3):
            warn(
                "the channels differ from CDELT3 in width, so this moment differs from "
                "spectral-cube's, which takes them all to be that wide"
            )
        weights = {"order": order, "positions": positions.value, "widths": widths.value}
        values = self._reduce("MOMENT", (0,), moment=weights)[..., 0]
        unit = self.unit * positions.unit if order == 0 else positions.unit**order
        moment: Map = self._product((0,), values << unit)
        return moment

    def _summary(self, statistic: str, field: str, axis: Axes) -> Any:
        axes = axes_in(axis)
        if len(axes) < 3:
            return self._product(axes, self._reduce(statistic, axes)[..., 0] << self.unit)
        summary = self._session.call(messages.StatsRequest(cube=self._filled.reference())).reply.all
        is_known = summary.count > 0 or field == "count"
        return (getattr(summary, field) if is_known else np.nan) * self.unit

    def _select(self, **fields: Any) -> Any:
        request = messages.MedianRequest(cube=self._filled.reference(), **fields)
        return self._session.call(request).reply

    def _place_of(self, extreme: str, axis: int | None) -> Any:
        if axis is not None:
            places = self._reduce(f"PLACE_OF_{extreme}", axes_in(axis))[..., 0]
            return np.nan_to_num(places).astype(np.intp)
        sign = 1 if extreme == "MAXIMUM" else -1
        of_channels = sign * self._reduce(extreme, (1, 2))[..., 0]
        z = np.nan_to_num(of_channels, nan=-np.inf).argmax()
        plane = np.nan_to_num(sign * self._filled.fetch(z), nan=-np.inf)
        return z * plane.size + plane.argmax()

    def _spectral_value_of(self, extreme: str, axis: int) -> Map:
        if axes_in(axis) != (0,):
            raise UnsupportedError("Teravox gives world coordinates of extremes along axis 0 only")
        places = self._reduce(f"PLACE_OF_{extreme}", (0,))[..., 0]
        values = self.spectral_axis[np.nan_to_num(places).astype(np.intp)]
        values[np.isnan(places)] = np.nan
        found: Map = self._product((0,), values)
        return found

    def _product(self, axes: tuple[int, ...], values: u.Quantity) -> Any:
        return product_on(self._grid, [axis for axis in range(3) if axis not in axes], values)

    def _reduce(self, statistic: str, axes: tuple[int, ...], **fields: Any) -> NDArray[np.float64]:
        """Return an array with the other axes, and a last one for the values of each place."""
        request = messages.ReduceRequest(
            cube=self._filled.reference(),
            statistic=statistic,
            axes=[2 - axis for axis in axes],
            **fields,
        )
        packed = bytearray()

        def take(part: bytes) -> None:
            packed.extend(messages.ReducePart.FromString(part).values)

        shape = self._session.call(request, on_part=take).reply.shape[::-1]
        return np.frombuffer(packed, "<f8").reshape(*shape, -1)


def axes_in(axis: Axes) -> tuple[int, ...]:
    """Return the axes that a statistic runs along, in rising order."""
    given = (0, 1, 2) if axis is None else tuple(np.atleast_1d(axis).tolist())
    axes = {one % 3 for one in given if isinstance(one, int) and -3 <= one < 3}
    if not axes or len(axes) != len(given):
        raise UsageError(
            f"axis takes 0, 1 or 2, or a tuple of different ones, not {axis!r}", "axis"
        )
    return tuple(sorted(axes))
