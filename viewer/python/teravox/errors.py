"""The package's exceptions and its warning."""

import sys
import warnings
from pathlib import Path
from types import FrameType


class Error(Exception):
    """Any failure of Teravox. If the service refused a request, this has its message.

    Attributes
    ----------
    field : str
        The keyword at fault, such as ``rest_freq``. It is empty if the failure names none.
    """

    def __init__(self, message: str, field: str = "") -> None:
        super().__init__(message)
        self.field = field


class UsageError(Error, ValueError):
    """An argument is malformed, or does not go with the others."""


class UnreachableError(Error, ConnectionError):
    """The service could not be reached or started, denied access, or was lost."""


class UnsupportedError(Error, NotImplementedError):
    """spectral-cube can do this, but Teravox cannot."""


class AbsentError(Error, AttributeError):
    """The object lacks this attribute, as a cube may lack a beam. ``hasattr`` is false for it."""


class ExistingFileError(Error, FileExistsError):
    """A file is in the way, and overwrite=True was not given."""


class TeravoxWarning(UserWarning):
    """Something that may make a result other than what was meant."""


def warn(message: str) -> None:
    """Give a warning that points at the first line outside this package."""
    package = str(Path(__file__).parent)
    frame: FrameType | None = sys._getframe()
    level = 1
    while frame is not None and frame.f_code.co_filename.startswith(package):
        frame, level = frame.f_back, level + 1
    warnings.warn(message, TeravoxWarning, stacklevel=level)
