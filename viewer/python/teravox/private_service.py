"""Finds the programs, and starts a service that ends with this interpreter."""

import os
import shutil
import socket
import subprocess
import sysconfig
import tempfile
import weakref
from importlib import import_module, util
from pathlib import Path
from typing import IO

from teravox.errors import Error, UnreachableError, UsageError
from teravox.url import parse_url

_FAILURE = "failed "
_ENDING_S = 5

_services: "weakref.WeakSet[PrivateService]" = weakref.WeakSet()


def find_program(name: str) -> str:
    """Return the path of ``teravox`` or ``teravox-server``."""
    if name == "teravox-server" and (chosen := os.environ.get("TERAVOX_SERVER_PROGRAM")):
        return chosen
    # In a build, the package lies in python/ beside bin/.
    folders = [Path(__file__).parent.parent.with_name("bin")]
    if util.find_spec("teravox_programs") is not None:
        folders.append(import_module("teravox_programs").folder())
    # A notebook's kernel may run in a conda environment that was never activated.
    usual = [os.environ.get("PATH", os.defpath), sysconfig.get_path("scripts")]
    path = os.pathsep.join([*map(str, folders), *usual])
    if found := shutil.which(name, path=path):
        return found
    raise UnreachableError(
        f"{name} is not installed, or not on the PATH; install the teravox-programs wheel or the "
        "conda package, or build Teravox. A running service needs neither: give server='run.url'"
    )


class PrivateService:
    """A service that watches one end of a socket, and so ends even if its parent is killed."""

    def __init__(self, flags: list[str]) -> None:
        program = find_program("teravox-server")
        with tempfile.TemporaryFile("w+", errors="replace") as log:
            line = self._spawn(program, flags, log)
            url = parse_url(line)
            if url is None:
                self.end()
                log.seek(0)
                raise _starting_error(line, log.read().strip() or f"{program} said nothing")
        self.url = url

    def _spawn(self, program: str, flags: list[str], log: IO[str]) -> str:
        """Return the line in which the service gives its URL, or says why it failed."""
        self._lifeline, theirs = socket.socketpair()
        try:
            # In a session of its own, it does not get the Ctrl+C that cancels a request.
            process = subprocess.Popen(
                [program, f"--private={theirs.fileno()}", *flags],
                stdin=subprocess.DEVNULL,
                stderr=log,
                pass_fds=[theirs.fileno()],
                start_new_session=True,
            )
        except OSError as error:
            self._lifeline.close()
            raise UnreachableError(f"cannot start {program}: {error.strerror}") from None
        finally:
            theirs.close()
        self.end = weakref.finalize(self, _end, self._lifeline, process)
        _services.add(self)
        with self._lifeline.makefile(errors="replace") as lines:
            return lines.readline().strip()

    def disown(self) -> None:
        """Leave the service to the parent process, from which this one was forked."""
        self.end.detach()
        self._lifeline.close()


def _starting_error(line: str, log: str) -> Error:
    if not line.startswith(_FAILURE):
        return UnreachableError(f"the private service ended while starting: {log}")
    status, _, message = line.removeprefix(_FAILURE).partition(" ")
    return UsageError(message) if status == "2" else Error(message)


def _end(lifeline: socket.socket, process: "subprocess.Popen[bytes]") -> None:
    lifeline.close()
    try:
        process.wait(_ENDING_S)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()


def _disown_all() -> None:
    for service in list(_services):
        service.disown()


if hasattr(os, "register_at_fork"):
    os.register_at_fork(after_in_child=_disown_all)
