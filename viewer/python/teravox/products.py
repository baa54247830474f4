"""Maps and spectra: astropy quantities that know where their pixels lie."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from typing import Any, Self

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS

from teravox import headers
from teravox.absent import absent_error
from teravox.beams import beam_of
from teravox.errors import AbsentError, UnsupportedError
from teravox.grid import SPECTRAL_AXIS, Grid
from teravox.images import Image, output_file
from teravox.program import plot_image
from teravox.session import PathName

_SPECTRAL_CUBES_NAMES = (
    "convolve_to quicklook reproject shrink_mask spectral_interpolate spectral_smooth subimage "
    "with_beam with_fill_value with_mask with_spectral_unit world spatial_coordinate_map mask beams"
).split()


@dataclass(frozen=True)
class _Layout:
    cards: fits.Header
    """The coordinates and the beam."""
    observation: fits.Header = field(default_factory=fits.Header)
    extensions: Sequence[Any] = ()
    spectral_axis: u.Quantity | None = None
    hidden: Any = None
    """Where a spectrum's cube is masked."""


class Product(u.Quantity):  # type: ignore[misc]
    """A quantity with coordinates. They last through arithmetic, `to` and plain slices.

    Attributes
    ----------
    report : dict
        The JSON fields of the command that made it, if one did.
    error : Quantity or None
        The standard deviation of each value, if ``errors=True`` was given.
    """

    _layout: _Layout | None = None
    report: dict[str, Any] | None = None
    error: u.Quantity | None = None

    @classmethod
    def _laid_out(cls, values: u.Quantity, layout: _Layout | None) -> Self:
        product: Self = values.view(cls)
        product._layout = layout
        return product

    @classmethod
    def from_image(cls, image: Image) -> Self:
        """Return an image that the service sent."""
        cards = fits.Header.fromstring(image.cards)
        unit = headers.unit_named(cards.pop("BUNIT", ""))
        return cls._laid_out(image.values << unit, _Layout(cards, extensions=image.extensions))

    @property
    def _known(self) -> _Layout:
        if self._layout is None:
            raise AbsentError("this array's pixels were rearranged, so it has no coordinates")
        return self._layout

    @property
    def header(self) -> fits.Header:
        """A new FITS header that describes it."""
        unit = fits.Header({"BUNIT": headers.unit_text(self.unit)})
        bitpix = -8 * self.dtype.itemsize
        return headers.complete_header(
            self.shape, bitpix, self._known.cards, unit, self._known.observation
        )

    @property
    def wcs(self) -> WCS:
        """Its world coordinates."""
        cards = headers.complete_header(self.shape, -32, self._known.cards)
        return headers.wcs_of(cards, self._known.extensions)

    @property
    def beam(self) -> Any:
        """The beam, which is the typical one if the cube's channels differ."""
        if "BMAJ" not in self._known.cards:
            raise AbsentError("there is no beam; open the cube with beam=, or use with_beam")
        return beam_of(np.array([self._known.cards[key] for key in ("BMAJ", "BMIN", "BPA")]))

    @property
    def hdu(self) -> fits.PrimaryHDU:
        """A FITS image of it."""
        return fits.PrimaryHDU(self.value, self.header)

    @property
    def hdulist(self) -> fits.HDUList:
        """The whole FITS file, with any errors and tables."""
        hdus = [self.hdu]
        if self.error is not None:
            hdus.append(fits.ImageHDU(self.error.to_value(self.unit), self.header, name="ERROR"))
        return fits.HDUList([*hdus, *(table.copy() for table in self._known.extensions)])

    @property
    def quantity(self) -> u.Quantity:
        """The same values as a plain quantity."""
        return self.view(u.Quantity)

    @property
    def array(self) -> Any:
        """The same values without their unit."""
        return self.value

    @property
    def filled_data(self) -> u.Quantity:
        """The values, with NaN wherever the cube is masked."""
        hidden = self._known.hidden
        return (
            self.quantity if hidden is None else np.where(hidden, np.nan, self.value) << self.unit
        )

    def write(self, filename: PathName, overwrite: bool = False, format: str = "fits") -> None:
        """Write a FITS file, which appears whole or not at all."""
        require_fits(filename, format)
        with output_file(filename, overwrite) as file:
            self.hdulist.writeto(file, output_verify="silentfix+warn")

    def to(self, unit: Any, equivalencies: Any = (), copy: bool = True, **others: Any) -> Self:
        """Return it in another unit. Between kelvins and janskys, convert the cube instead."""
        if others:
            raise UnsupportedError(f"to takes no {next(iter(others))}; convert the cube instead")
        converted = self._laid_out(self.quantity.to(unit, list(equivalencies), copy), self._layout)
        if self.error is not None and self.error.unit.is_equivalent(converted.unit):
            converted.error = self.error.to(converted.unit)
        return converted

    def copy(self, order: str = "C") -> Self:
        copied = self._laid_out(self.quantity.copy(order), self._layout)
        copied.report, copied.error = self.report, self.error
        return copied

    def __quantity_subclass__(self, unit: u.UnitBase) -> tuple[type[u.Quantity], bool]:
        return u.Quantity, False

    def __array_ufunc__(self, function: Any, method: str, *inputs: Any, **options: Any) -> Any:
        result = super().__array_ufunc__(function, method, *inputs, **options)
        is_alike = type(result) is u.Quantity and result.shape == self.shape
        if is_alike and method == "__call__" and function.signature is None:
            return self._laid_out(result, self._layout)
        return result

    def __getitem__(self, view: Any) -> Any:
        values = self.quantity[view]
        items = view if isinstance(view, tuple) else (view,)
        is_box = all(isinstance(item, slice) and item.step in (None, 1) for item in items)
        if not is_box or self._layout is None or self._layout.extensions:
            return values
        layout = replace(self._layout, cards=self._layout.cards.copy())
        for axis, item in enumerate(items):
            layout.cards[f"CRPIX{self.ndim - axis}"] -= item.indices(self.shape[axis])[0]
        if layout.spectral_axis is not None:
            layout = replace(layout, spectral_axis=layout.spectral_axis[view])
        if layout.hidden is not None:
            layout = replace(layout, hidden=layout.hidden[view])
        return self._laid_out(values, layout)

    def __getattr__(self, name: str) -> Any:
        if name in _SPECTRAL_CUBES_NAMES:
            raise absent_error(type(self).__name__, name, "apply it to the cube instead")
        # A property has failed, and its own message is the one to give.
        return object.__getattribute__(self, name)


class Map(Product):
    """An image, such as a moment map, a channel map or a position-velocity diagram.

    Examples
    --------
    >>> total = cube.moment0()
    >>> total.wcs.pixel_to_world(10, 12)
    >>> total[8:24, 8:24].write("total.fits")
    """

    def plot(self, output: PathName, **options: Any) -> dict[str, Any]:
        """Draw a labelled figure, as ``teravox plot`` does. This needs a build with Qt."""
        return plot_image(self, output, options)


class Spectrum(Product):
    """A value for each channel.

    Examples
    --------
    >>> mean = cube.mean(axis=(1, 2))
    >>> mean.spectral_axis[mean.argmax()]
    """

    @property
    def spectral_axis(self) -> u.Quantity:
        """The spectral value of each channel."""
        return u.Quantity(self._known.spectral_axis)


def product_on(grid: Grid, kept: Sequence[int], values: u.Quantity, hidden: Any = None) -> Any:
    """Return values along these of a cube's NumPy axes, with coordinates if they have any."""
    axes = sorted(3 - axis for axis in kept)
    if axes == [SPECTRAL_AXIS]:
        kind: type[Product] = Spectrum
    elif len(axes) == 2:
        kind = Map
    else:
        return values
    spectral_axis = grid.spectral_axis if kind is Spectrum else None
    observation = grid.description.observation
    layout = _Layout(grid.cards(axes), observation, grid.extensions(axes), spectral_axis, hidden)
    return kind._laid_out(values, layout)


def require_fits(filename: PathName, format: str | None) -> None:
    if format not in (None, "fits") or str(filename).endswith((".gz", ".fz", ".bz2", ".image")):
        raise UnsupportedError("Teravox writes plain FITS files only; name one that ends in .fits")
