"""What a cube is: its header, its voxels and its mask."""

from collections.abc import Callable
from typing import TYPE_CHECKING, Any, NoReturn, Self

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.wcs import WCS
from astropy.wcs.utils import proj_plane_pixel_area
from numpy.typing import NDArray

from teravox import headers, messages
from teravox.absent import CUBE_REMEDIES, absent_error
from teravox.beams import beam_of
from teravox.errors import AbsentError, UnsupportedError
from teravox.grid import Grid
from teravox.images import ImageWriter, output_file
from teravox.lazy_array import LazyArray, index_of
from teravox.masks import Mask
from teravox.products import require_fits
from teravox.reports import Report, report_of
from teravox.session import PathName, Session
from teravox.voxels import Shape

ALL_AXES = (1, 2, 3)
DOPPLER = {"VRAD": u.doppler_radio, "VOPT": u.doppler_optical, "VELO": u.doppler_relativistic}


class Indexer:
    """Works out only the part that is indexed."""

    def __init__(self, take: Callable[[Any], Any]) -> None:
        self._take = take

    def __getitem__(self, view: Any) -> Any:
        return self._take(view)

    def __iter__(self) -> NoReturn:
        raise UnsupportedError("index this first, as in filled_data[:]")


class CubeCore:
    """The attributes of a `teravox.Cube`, and the ways to get its voxels."""

    ndim = 3
    fill_value = np.nan
    allow_huge_operations = True
    """This has no effect. It is here for scripts that set it for spectral-cube."""
    report: Report | None = None
    """The JSON fields of the command that made this cube, if one did."""

    meta: dict[str, Any]
    _unmasked: LazyArray
    _filled: LazyArray
    _unit: u.UnitBase

    @classmethod
    def _of(cls, unmasked: LazyArray, filled: LazyArray, unit: u.UnitBase) -> Self:
        cube = cls.__new__(cls)
        cube._unmasked, cube._filled, cube._unit, cube.meta = unmasked, filled, unit, {}
        return cube

    @classmethod
    def _on(cls, grid: Grid) -> Self:
        """Return the cube that a grid was made from."""
        voxels = LazyArray(grid, grid.stored)
        header = grid.description.reply
        return cls._of(voxels, voxels, headers.unit_named(header.standard_unit or header.unit))

    @classmethod
    def _made_by(cls, session: Session, request: Any, like: Grid | None = None, **how: Any) -> Self:
        """Run a request that makes a cube on the service."""
        hold = session.keeper_of(request)
        answer = session.call(request, **how)
        cube = cls._on(Grid.of(hold, messages.CubeRef(), like and like.spectral_unit))
        cube.report = report_of(answer)
        return cube

    def _derived(self, request: Any) -> Self:
        return self._made_by(self._session, request, self._grid)

    def _changed(self, change: Callable[[LazyArray], LazyArray]) -> Self:
        """Return a cube whose voxels, masked and not, have had the same change."""
        filled = change(self._filled)
        unmasked = filled if self._unmasked is self._filled else change(self._unmasked)
        return self._of(unmasked, filled, self._unit)

    @property
    def _grid(self) -> Grid:
        return self._filled.grid

    @property
    def _session(self) -> Session:
        return self._filled.session

    @property
    def shape(self) -> Shape:
        """The numbers of channels, rows and columns."""
        return self._grid.shape

    @property
    def size(self) -> int:
        """The number of voxels."""
        return self.shape[0] * self.shape[1] * self.shape[2]

    @property
    def unit(self) -> u.UnitBase:
        """The unit of the values."""
        return self._unit

    @property
    def header(self) -> fits.Header:
        """A new FITS header that describes this cube."""
        unit = fits.Header({"BUNIT": headers.unit_text(self.unit)})
        observation = self._grid.description.observation
        return headers.complete_header(
            self.shape, -32, self._grid.cards(ALL_AXES), unit, observation
        )

    @property
    def wcs(self) -> WCS:
        """The world coordinates, with the spectral axis in SI units."""
        cards = headers.complete_header(self.shape, -32, self._grid.coordinates)
        return headers.wcs_of(cards, self._grid.extensions(ALL_AXES))

    @property
    def spectral_axis(self) -> u.Quantity:
        """The spectral value of each channel. Without such an axis, it is the channel's number."""
        return self._grid.spectral_axis

    @property
    def spectral_extrema(self) -> u.Quantity:
        """The least and the greatest spectral value."""
        return np.sort(self.spectral_axis[[0, -1]])

    @property
    def velocity_convention(self) -> Any:
        """astropy's Doppler equivalency for the spectral axis, or None if that is no velocity."""
        return DOPPLER.get(self._grid.spectral_type)

    @property
    def beam(self) -> Any:
        """The one beam of all the channels."""
        beams = self._grid.beams
        if len(beams) == 0:
            raise AbsentError("the cube has no beam; open it with beam=, or use with_beam")
        if (beams != beams[0]).any():
            raise AbsentError("each channel has its own beam; use `beams`, or convolve_to")
        return beam_of(beams[0])

    @property
    def beams(self) -> Any:
        """The beam of each channel, if the file lists them. That of a flagged channel is NaN."""
        if len(self._grid.description.beams) < 2:
            raise AbsentError("the cube has no table of beams; use `beam`")
        beams = self._grid.beams
        return beam_of(np.where(beams[:, :1] > 0, beams, np.nan))

    @property
    def pixels_per_beam(self) -> Any:
        """The area of the beam, or of each channel's, in pixels."""
        beam = self.beams if hasattr(self, "beams") else self.beam
        return (beam.sr / (proj_plane_pixel_area(self._grid.sky) * u.deg**2)).to_value(u.one)

    @property
    def world(self) -> Indexer:
        """Index this for the spectral values, latitudes and longitudes of some voxels."""

        def coordinates(view: Any) -> list[u.Quantity]:
            index = index_of(view, self.shape)
            z, y, x = np.meshgrid(*map(np.atleast_1d, index), indexing="ij", sparse=True)
            first, second = self._grid.sky.all_pix2world(x, y, 0) * u.deg
            kept = tuple(slice(None) if isinstance(one, range) else 0 for one in index)
            each = np.broadcast_arrays(self.spectral_axis[z], second, first, subok=True)
            return [values[kept] for values in each]

        return Indexer(coordinates)

    @property
    def spatial_coordinate_map(self) -> list[u.Quantity]:
        """The latitude and the longitude of each pixel."""
        return list(self.world[0][1:])

    @property
    def world_extrema(self) -> u.Quantity:
        """The least and the greatest longitude of the corner pixels, and then their latitudes."""
        _, ny, nx = self.shape
        corners = self._grid.sky.all_pix2world([0, 0, nx - 1, nx - 1], [0, ny - 1, 0, ny - 1], 0)
        return [[min(values), max(values)] for values in corners] * u.deg

    @property
    def longitude_extrema(self) -> u.Quantity:
        """The first row of `world_extrema`."""
        return self.world_extrema[0]

    @property
    def latitude_extrema(self) -> u.Quantity:
        """The second row of `world_extrema`."""
        return self.world_extrema[1]

    @property
    def mask(self) -> Mask:
        """The voxels that count, which are those that are neither masked nor blank."""
        return Mask(self._filled.with_formula("~isnan({0})"))

    @property
    def unmasked_data(self) -> Indexer:
        """Index this to fetch values whatever the mask says, as in ``unmasked_data[10, :, :]``."""
        return Indexer(lambda view: self._unmasked.fetch(view) << self.unit)

    @property
    def filled_data(self) -> Indexer:
        """Index this to fetch values, with NaN where they are masked."""
        return Indexer(lambda view: self._filled.fetch(view) << self.unit)

    @property
    def unitless_filled_data(self) -> Indexer:
        """This is `filled_data` without the unit."""
        return Indexer(self._filled.fetch)

    def filled(self, fill_value: float | None = None) -> u.Quantity:
        """Fetch all the values, with `fill_value` or else NaN where they are masked."""
        values = self._filled.fetch(...)
        if fill_value is not None:
            values[np.isnan(values)] = u.Quantity(fill_value, self.unit).value
        return values << self.unit

    def get_mask_array(self) -> NDArray[np.bool_]:
        """Fetch the whole mask."""
        return self.mask.include()

    def unmasked_copy(self) -> Self:
        """Return the cube without its mask."""
        return self._of(self._unmasked, self._unmasked, self.unit)

    @property
    def hdu(self) -> fits.PrimaryHDU:
        """A FITS image of the whole cube, which must fit in memory. `write` has no such limit."""
        return fits.PrimaryHDU(self._filled.fetch(...), self.header)

    @property
    def hdulist(self) -> fits.HDUList:
        """This is `hdu`, with any tables of beams or channels."""
        return fits.HDUList([self.hdu, *self._grid.extensions(ALL_AXES)])

    def write(self, filename: PathName, overwrite: bool = False, format: str | None = None) -> None:
        """Write a FITS file on this machine, with blanks where the cube is masked.

        The file appears whole or not at all, and may be larger than memory.

        Examples
        --------
        >>> cube[10:20].write("part.fits")
        """
        require_fits(filename, format)
        with output_file(filename, overwrite) as file:
            writer = ImageWriter(file, self.header, self._grid.extensions(ALL_AXES))
            request = messages.ExportRequest(cube=self._filled.reference())
            self._session.call(request, on_part=writer.take)

    def __len__(self) -> int:
        return self.shape[0]

    def __array__(self, dtype: Any = None, copy: bool | None = None) -> NDArray[Any]:
        return np.asarray(self._filled.fetch(...), dtype)

    def __copy__(self) -> Self:
        return self

    def __deepcopy__(self, memo: Any) -> Self:
        return self

    def __reduce__(self) -> NoReturn:
        raise UnsupportedError("a cube stays on its service; pass its file's name, or use threads")

    # Type checkers would accept any name of a class that has this.
    if not TYPE_CHECKING:

        def __getattr__(self, name):
            if name in CUBE_REMEDIES:
                raise absent_error("Cube", name, CUBE_REMEDIES[name])
            # A property may have failed, and its own message is the one to give.
            return object.__getattribute__(self, name)
