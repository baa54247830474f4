"""Exact statistics and 3D views of radio cubes of any size, with spectral-cube's names.

A cube stays on a service, which may be private or span a cluster, and only results come back.

Examples
--------
>>> cube = teravox.open("cube.fits")
>>> line = cube.with_spectral_unit(u.km / u.s, velocity_convention="radio")
>>> line.with_mask(line > 4 * line.mad_std()).moment1().write("velocity.fits")
"""

from teravox.beams import Beam
from teravox.cube import Cube
from teravox.errors import (
    AbsentError,
    Error,
    ExistingFileError,
    TeravoxWarning,
    UnreachableError,
    UnsupportedError,
    UsageError,
)
from teravox.functions import connect, from_array, make_cube, open, service, start, xmatch
from teravox.masks import Mask
from teravox.products import Map, Spectrum
from teravox.progress import show_progress
from teravox.services import Service

SpectralCube = Cube
"""With this, a script for spectral-cube needs only its import changed."""

__all__ = [
    "AbsentError",
    "Beam",
    "Cube",
    "Error",
    "ExistingFileError",
    "Map",
    "Mask",
    "Service",
    "SpectralCube",
    "Spectrum",
    "TeravoxWarning",
    "UnreachableError",
    "UnsupportedError",
    "UsageError",
    "connect",
    "from_array",
    "make_cube",
    "open",
    "service",
    "show_progress",
    "start",
    "xmatch",
]
