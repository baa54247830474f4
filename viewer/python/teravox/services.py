"""A service, and the commands that belong to no one cube."""

import os
from typing import Any, Self, Unpack

import astropy.units as u
import numpy as np
from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS

from teravox import headers, keywords, messages
from teravox.beams import degrees_of
from teravox.cube import Cube
from teravox.documentation import with_options
from teravox.errors import UsageError, warn
from teravox.grid import Grid
from teravox.options import option_texts
from teravox.program import run_program
from teravox.reports import Report, report_of
from teravox.session import PathName, Session
from teravox.tables import TableCollector, as_fits, frame_of
from teravox.voxels import PART_BYTES, upload


class Service:
    """A connection to a service, as `teravox.connect` and `teravox.start` give it.

    The connection lasts while this or any of its cubes does, or until `close`. It may be used in
    a ``with`` statement.

    Examples
    --------
    >>> with teravox.start(clients=2) as service:
    ...     peak = service.open("cube.fits").max()
    """

    def __init__(self, session: Session) -> None:
        self._session = session

    @property
    def is_open(self) -> bool:
        """Whether requests can still be made."""
        return self._session.connection.is_open

    @with_options(keywords.OpenOptions)
    def open(self, path: Any, **options: Unpack[keywords.OpenOptions]) -> Cube:
        """Return a file's cube, or a derived one such as ``"@soft"``. Only its header is read.

        A running service takes the path on its own machine. An astropy HDU is uploaded.
        """
        if isinstance(path, fits.HDUList | fits.PrimaryHDU | fits.ImageHDU | fits.CompImageHDU):
            return self._from_hdu(path, dict(options))
        reference = self._session.parse("info", option_texts(options)).cube
        cube = Cube._on(Grid.of(self._session.hold(path), reference))
        if cube._grid.coordinates["CTYPE1"][:4].endswith(("DEC-", "LAT")):
            warn("x is the latitude, as in the file; spectral-cube would swap the two sky axes")
        return cube

    def from_array(
        self, voxels: Any, header: fits.Header | WCS | None = None, *, beams: Any = None
    ) -> Cube:
        """Send an array to the service, and return it as a cube.

        Parameters
        ----------
        voxels : array or Quantity
            Its axes are spectral, y and x. It is held as float32, and masked values become blank.
        header : Header or WCS, optional
            This gives the coordinates, the unit and the beam. A quantity's own unit comes first.
        beams : Beams, optional
            The beam of each channel.
        """
        cards = (
            header.to_header(relax=True)
            if isinstance(header, WCS)
            else fits.Header(header or {}).copy()
        )
        if isinstance(voxels, u.Quantity):
            cards["BUNIT"] = headers.unit_text(voxels.unit)
            voxels = voxels.value
        array = _as_cube(voxels)
        stated = [n for key, n in cards.items() if key[:5] == "NAXIS" and key[5:] and n != 1]
        if stated and stated != [length for length in array.shape[::-1] if length != 1]:
            raise UsageError(
                f"the header is that of an array of shape {tuple(stated[::-1])}, and this one is "
                f"{array.shape}; give its own header, or remove the NAXISn cards"
            )
        request = messages.UploadRequest(
            cards=cards.tostring().encode(), history=b"teravox.from_array"
        )
        if beams is None and cards.get("CASAMBM"):
            warn("the header says that each channel has its own beam; give those as beams=")
        if beams is not None:
            request.beams.extend(np.nan_to_num(degrees_of(beams)).ravel())
        stored = upload(self._session, array, request)
        cube = Cube._on(Grid.of(stored.hold, messages.CubeRef()))
        return cube

    def _from_hdu(self, given: Any, options: dict[str, Any]) -> Cube:
        hdus = given if isinstance(given, fits.HDUList) else [given]
        images = [hdu for hdu in hdus if hdu.is_image and hdu.header["NAXIS"] >= 2]
        if options.keys() - {"hdu"} or not images:
            raise UsageError("an HDU needs an image, and takes no option but hdu; open its file")
        hdu = (
            hdus[options["hdu"]]
            if "hdu" in options
            else max(images, key=lambda one: one.header["NAXIS"] >= 3)
        )
        if hdu.header.get("CASAMBM") or str(hdu.header.get("CTYPE3")).endswith("-TAB"):
            raise UsageError("this image's beams or channels are in another HDU; open its file")
        return self.from_array(hdu.data, hdu.header)

    @with_options(keywords.XmatchOptions)
    def xmatch(
        self, a: PathName | Table, b: PathName | Table, **options: Unpack[keywords.XmatchOptions]
    ) -> Table:
        """Match two catalogues by position, and return the pairs. Each is a path or a table.

        Examples
        --------
        >>> pairs = teravox.xmatch(cube.find(), cube.find(auto=True), radius=30 * u.arcsec)
        >>> pairs.report["chance_matches"]
        """
        request = self._session.parse("xmatch", option_texts(options))
        request.send_pairs = request.binary_cells = request.carry_ids = True
        files = []
        for catalogue, reference in ((a, request.a), (b, request.b)):
            if not isinstance(catalogue, Table):
                reference.path = self._session.path_of(catalogue)
                continue
            files.append(as_fits(catalogue))
            reference.uploaded_bytes = len(files[-1])
            reference.frame = reference.frame or frame_of(catalogue).encode()
        parts = (
            one[at : at + PART_BYTES] for one in files for at in range(0, len(one), PART_BYTES)
        )
        collector = TableCollector()
        answer = self._session.call(request, parts=parts, on_part=collector.take)
        pairs = collector.table()
        pairs.report = report_of(answer)
        return pairs

    @with_options(keywords.MakeNoiseOptions)
    def make_noise(self, **options: Unpack[keywords.MakeNoiseOptions]) -> Cube:
        """Have the clients make a cube of noise. As on the command line, `shape` is x, y, z."""
        request = self._session.parse("make-noise", option_texts(options))
        if not options.get("as_"):
            request.ClearField("keep_as")
        return Cube._made_by(self._session, request)

    def status(self) -> Report:
        """Return the service's clients, cubes, users and work."""
        return report_of(self._session.call(messages.StatusRequest()))

    def metrics(self) -> str:
        """Return the service's metrics, in Prometheus's text format."""
        return str(self._session.call(messages.MetricsRequest()).reply.text)

    def calibrate(self, output: PathName, **options: Any) -> Report:
        """Measure the service, and write the machine file for `plan`. This runs the program."""
        return run_program(["calibrate", "-o", os.path.abspath(output)], options, self._session)

    def plan(self, cube: PathName | None = None, **options: Any) -> Report:
        """Predict memory and times for a cube's file, or for a `shape`. This runs the program."""
        words = [] if cube is None else [os.fsdecode(self._session.path_of(cube))]
        return run_program(["plan", *words], options, self._session)

    def shutdown(self) -> Report:
        """End the service, for all its users."""
        report = report_of(self._session.call(messages.ShutdownRequest()))
        self.close()
        return report

    def close(self) -> None:
        """End the connection, which frees its temporary cubes. A private service ends too."""
        self._session.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def __repr__(self) -> str:
        return f"<teravox.Service at {self._session.connection.url.address}>"


def _as_cube(voxels: Any) -> Any:
    if np.ma.isMaskedArray(voxels):
        voxels = np.ma.filled(voxels.astype(np.float32), np.nan)
    array = np.asarray(voxels)
    lengths = [length for length in array.shape[:-2] if length != 1]
    if array.ndim < 2 or len(lengths) > 1:
        raise UsageError(f"a cube's axes are spectral, y and x, and this array is {array.shape}")
    return array.reshape(*(lengths or [1]), *array.shape[-2:])
