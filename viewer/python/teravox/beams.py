"""Beams. They are radio_beam's where that is installed, as it is beside spectral-cube."""

from dataclasses import dataclass
from importlib import import_module, util
from typing import Any

import astropy.units as u
import numpy as np
from astropy.io import fits
from numpy.typing import NDArray

from teravox.errors import UsageError


@dataclass(frozen=True)
class Beam:
    """A Gaussian beam, or one for each channel.

    Parameters
    ----------
    major, minor : Quantity
        The full widths at half maximum.
    pa : Quantity
        The angle of the major axis, from north through east.

    Examples
    --------
    >>> cube.convolve_to(teravox.Beam(60 * u.arcsec, 50 * u.arcsec, 10 * u.deg)).beam.sr
    """

    major: u.Quantity
    minor: u.Quantity
    pa: u.Quantity

    @property
    def sr(self) -> u.Quantity:
        """The solid angle."""
        return (np.pi / (4 * np.log(2)) * self.major * self.minor).to(u.sr)


def beam_of(degrees: NDArray[np.float64]) -> Any:
    """Return the beam with these two widths and this angle, or the beams of several such rows."""
    major, minor, pa = degrees.T * u.deg
    if util.find_spec("radio_beam") is None:
        return Beam(major, minor, pa)
    radio_beam = import_module("radio_beam")
    return (radio_beam.Beam if degrees.ndim == 1 else radio_beam.Beams)(
        major=major, minor=minor, pa=pa
    )


def degrees_of(beam: Any) -> NDArray[np.float64]:
    """Return the two widths and the angle of any kind of beam, as `beam_of` takes them."""
    if not all(hasattr(beam, name) for name in ("major", "minor", "pa")):
        raise UsageError("a beam is a radio_beam.Beam or a teravox.Beam", "beam")
    return np.array([side.to_value(u.deg) for side in (beam.major, beam.minor, beam.pa)]).T


def squared_widths(degrees: NDArray[np.float64]) -> Any:
    """Return each beam as the 2 by 2 matrix that convolution adds to."""
    major, minor, angle = degrees[..., 0], degrees[..., 1], np.radians(degrees[..., 2])
    along = np.stack([major * np.sin(angle), major * np.cos(angle)], axis=-1)
    across = np.stack([minor * np.cos(angle), -minor * np.sin(angle)], axis=-1)
    return sum(side[..., :, None] * side[..., None, :] for side in (along, across))


def beams_table(degrees: NDArray[np.float64]) -> fits.BinTableHDU:
    """Return each channel's beam in the extension that CASA and spectral-cube read."""
    # CASA marks a flagged channel by the least width that it can store.
    arcsec = np.maximum(3600 * degrees[:, :2], np.finfo(np.float32).tiny)
    columns = [
        fits.Column("BMAJ", "E", "arcsec", array=arcsec[:, 0]),
        fits.Column("BMIN", "E", "arcsec", array=arcsec[:, 1]),
        fits.Column("BPA", "E", "deg", array=degrees[:, 2]),
        fits.Column("CHAN", "J", array=np.arange(len(degrees))),
        fits.Column("POL", "J", array=np.zeros(len(degrees))),
    ]
    counts = fits.Header({"NCHAN": len(degrees), "NPOL": 1})
    return fits.BinTableHDU.from_columns(columns, counts, name="BEAMS")
