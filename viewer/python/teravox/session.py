"""A connection as cubes use it: with progress bars, warnings, and cubes that free themselves."""

import itertools
import os
import weakref
from collections.abc import Iterable
from pathlib import Path
from typing import Any

from teravox import messages
from teravox.connection import Answer, Connection, PartReader
from teravox.errors import warn
from teravox.private_service import PrivateService
from teravox.progress import ProgressBar
from teravox.url import ServiceUrl

PathName = str | os.PathLike[str]


class Hold:
    """Stands for a cube on the service, which may be freed once nothing refers to this."""

    def __init__(self, session: "Session", path: bytes, frees: bool) -> None:
        self.session = session
        self.path = path
        if frees:
            request = messages.CloseRequest(path=path)
            weakref.finalize(self, session.connection.post, request).atexit = False


class Session:
    """It ends, with its private service if it has one, once no cube or Service refers to it."""

    def __init__(self, url: ServiceUrl, private: PrivateService | None = None) -> None:
        self.connection = Connection(url)
        self._private = private
        self._names = itertools.count(1)
        self._files: weakref.WeakValueDictionary[bytes, Hold] = weakref.WeakValueDictionary()
        weakref.finalize(self, self.connection.close).atexit = False

    @property
    def is_private(self) -> bool:
        return self._private is not None

    def close(self) -> None:
        self.connection.close()
        if self._private is not None:
            self._private.end()

    def call(
        self,
        request: Any,
        *,
        parts: Iterable[bytes] = (),
        on_part: PartReader | None = None,
        warns: bool = True,
    ) -> Answer:
        """Make a request, and pass on its warnings."""
        bar = ProgressBar()
        try:
            answer = self.connection.call(
                request, parts=parts, on_part=on_part, on_progress=bar.show
            )
        finally:
            bar.close()
        for warning in answer.envelope.warnings if warns else ():
            warn(messages.text_of(warning))
        return answer

    def parse(self, command: str, options: dict[str, bytes]) -> Any:
        """Return the request that the command line makes of these options."""
        given = [{"name": name, "value": value} for name, value in options.items()]
        parsed = self.connection.call(messages.ParseRequest(command=command, options=given)).reply
        return messages.class_named(parsed.type).FromString(parsed.body)

    def path_of(self, name: PathName) -> bytes:
        """Return a file's or a derived cube's name, as the service needs it."""
        if isinstance(name, str) and name.startswith("@"):
            return name.encode()
        # A private service stays in the folder where it started, while Python may move on.
        if self.is_private:
            return os.fsencode(Path(name).expanduser().absolute())
        path = os.fsencode(name)
        return b"./" + path if path.startswith(b"@") else path

    def hold(self, name: PathName) -> Hold:
        """Stand for a cube that has a name. Only a private service's files are freed."""
        path = self.path_of(name)
        hold = self._files.get(path)
        if hold is None:
            frees = self.is_private and not path.startswith(b"@")
            hold = self._files[path] = Hold(self, path, frees)
        return hold

    def keeper_of(self, request: Any) -> Hold:
        """Stand for the cube that a request will make, which is temporary unless it has a name."""
        is_temporary = not request.keep_as
        if is_temporary:
            request.keep_as = f"~{next(self._names)}".encode()
        return Hold(self, b"@" + request.keep_as, is_temporary)
