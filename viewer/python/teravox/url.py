"""Where a service is, and the secrets that go with it."""

import os
from dataclasses import dataclass, field
from pathlib import Path
from urllib.parse import parse_qs, urlsplit

from teravox.errors import UnreachableError, UsageError

_LONGEST_URL = 512


@dataclass(frozen=True)
class ServiceUrl:
    """A URL of the form ``teravox://HOST:PORT/?token=TOKEN``. Its repr hides the token."""

    host: str
    port: int
    token: str = field(repr=False)
    fingerprint: str
    text: str = field(repr=False)

    @property
    def address(self) -> str:
        return f"[{self.host}]:{self.port}" if ":" in self.host else f"{self.host}:{self.port}"


def parse_url(text: str) -> ServiceUrl | None:
    """Return the URL that this text is, if it is one."""
    try:
        parts = urlsplit(text.strip())
        host, port = parts.hostname, parts.port
    except ValueError:
        return None
    if parts.scheme != "teravox" or host is None or port is None:
        return None
    query = {name: values[-1] for name, values in parse_qs(parts.query).items()}
    return ServiceUrl(host, port, query.get("token", ""), query.get("sha256", ""), text.strip())


def locate(server: str | os.PathLike[str]) -> ServiceUrl:
    """Return a URL that is given as it is, or in the file that a service wrote."""
    name = os.fspath(server)
    if "://" in name:
        # The text is not repeated, because it may hold the token.
        if url := parse_url(name):
            return url
        raise UsageError("a service's URL looks like teravox://HOST:PORT/?token=TOKEN", "server")
    try:
        with Path(name).expanduser().open(errors="replace") as file:
            url = parse_url(file.read(_LONGEST_URL))
    except OSError as error:
        raise UnreachableError(
            f"{name}: cannot read the service's URL file: {error.strerror}; the service writes it "
            "when it is ready, and removes it when it ends"
        ) from None
    if url is None:
        raise UnreachableError(
            f"{name}: the file holds no teravox:// URL; name the one given to --url-file"
        )
    return url
