"""The package's functions, which choose a service and hand their work to it."""

import os
import threading
from typing import Any, Unpack

from astropy.io import fits
from astropy.table import Table
from astropy.wcs import WCS

from teravox import keywords
from teravox.cube import Cube
from teravox.documentation import with_options
from teravox.options import flags_of, option_texts
from teravox.private_service import PrivateService
from teravox.program import run_program
from teravox.reports import Report
from teravox.services import Service
from teravox.session import PathName, Session
from teravox.url import locate

Server = PathName | Service | None

# Cubes that are opened with one `server` share a connection, so that they can be combined.
_shared: dict[str | None, Service] = {}
_shared_lock = threading.Lock()


def connect(server: PathName) -> Service:
    """Make a new connection to a running service, given its URL or the file that holds that.

    Examples
    --------
    >>> cube = teravox.connect("run.url").open("cube.fits")
    """
    return Service(Session(locate(server)))


def start(**options: Any) -> Service:
    """Start a private service, which ends with this interpreter at the latest.

    The keywords are options of ``teravox-server``, such as `clients`, `threads`, `backend`,
    `memory_limit`, `storage` and `scratch`.

    Examples
    --------
    >>> cube = teravox.start(memory_limit="2GB").open("cube.fits")
    """
    private = PrivateService(flags_of(option_texts(options)))
    return Service(Session(private.url, private))


def service(server: Server = None) -> Service:
    """Return the connection that the other functions use for this `server`.

    Without one, that is to the service in TERAVOX_SERVER or else to a private one. If it has been
    lost, a new one is made.

    Examples
    --------
    >>> teravox.service().status()["cubes"]
    """
    if isinstance(server, Service):
        return server
    server = server or os.environ.get("TERAVOX_SERVER")
    url = locate(server).text if server else None
    with _shared_lock:
        if url not in _shared or not _shared[url].is_open:
            _shared[url] = start() if url is None else connect(url)
        return _shared[url]


@with_options(keywords.OpenOptions)
def open(path: Any, server: Server = None, **options: Unpack[keywords.OpenOptions]) -> Cube:
    """Open a cube. Only its header is read, so this is quick at any size.

    Parameters
    ----------
    path : path or HDU
        A FITS, CASA, MIRIAD or HDF5 image on the service's machine, a pattern of such, a derived
        cube such as ``"@soft"``, or an astropy HDU.
    server : URL, path or Service, optional
        A running service. The default is TERAVOX_SERVER, or else a private service.

    Examples
    --------
    >>> cube = teravox.open("cube.fits", beam=30 * u.arcsec)
    """
    return service(server).open(path, **options)


def from_array(
    voxels: Any,
    header: fits.Header | WCS | None = None,
    server: Server = None,
    *,
    beams: Any = None,
) -> Cube:
    """Make a cube of an array whose axes are spectral, y and x. See `Service.from_array`.

    Examples
    --------
    >>> twin = teravox.from_array(cube.filled_data[:], cube.header)
    """
    return service(server).from_array(voxels, header, beams=beams)


@with_options(keywords.XmatchOptions)
def xmatch(
    a: PathName | Table,
    b: PathName | Table,
    server: Server = None,
    **options: Unpack[keywords.XmatchOptions],
) -> Table:
    """Match two catalogues by position, and return the pairs. Each is a path or a table.

    Examples
    --------
    >>> sources = cube.find()
    >>> pairs = teravox.xmatch(sources, sources, radius=1 * u.arcmin, best=True)
    """
    return service(server).xmatch(a, b, **options)


def make_cube(output: PathName, **options: Any) -> Report:
    """Write a synthetic survey cube, as ``teravox make-cube`` does. This runs that program.

    Examples
    --------
    >>> teravox.make_cube("survey.fits", shape=(64, 64, 32), seed=2)
    """
    return run_program(["make-cube", "-o", os.path.abspath(output)], options)
