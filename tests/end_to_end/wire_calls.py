"""Speaks the protocol through the Python package's lowest layer, for requests without a command."""

import os
import sys
from contextlib import closing, contextmanager

from programs import BUILD, EMULATED_SERVER, SERVER, SERVICES, running_service

sys.path.insert(0, str(BUILD / "python"))

from teravox import messages
from teravox.connection import Connection
from teravox.errors import Error
from teravox.url import locate

__all__ = ["Error", "connection_to", "messages", "service_of_kind"]


def connection_to(url_file):
    return closing(Connection(locate(url_file)))


@contextmanager
def service_of_kind(kind, folder):
    """One of SERVICES with `folder` as its root. Yields its URL file."""
    options, env = SERVICES[kind]
    program = EMULATED_SERVER if env else SERVER
    with running_service(folder, *options, program=program, env=os.environ | (env or {})):
        yield folder / "run.url"
