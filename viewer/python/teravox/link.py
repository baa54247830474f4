"""One socket to a service: its framing, handshake and pings.

All links run on one event loop, on a thread of its own. That lets any number of threads share a
link, even under TLS, and leaves the main thread free to take a Ctrl+C.
"""

import asyncio
import hashlib
import ipaddress
import os
import ssl
import threading
from collections.abc import Callable
from typing import Any, cast

from teravox import messages
from teravox.errors import Error, UnreachableError, UsageError
from teravox.url import ServiceUrl

PROTOCOL_VERSION = 1
PROTOCOL_REVISION = 2

_HANDSHAKE_S = 10
_LONGEST_WELCOME = 1024
_MOST_PINGS = 10
_PREFIX_BYTES = 4

_loops: dict[int, asyncio.AbstractEventLoop] = {}
_loops_lock = threading.Lock()


def event_loop() -> asyncio.AbstractEventLoop:
    """Return this process's loop. A forked child gets its own, since it inherits no thread."""
    with _loops_lock:
        if os.getpid() not in _loops:
            loop = _loops[os.getpid()] = asyncio.new_event_loop()
            threading.Thread(target=loop.run_forever, name="teravox", daemon=True).start()
        return _loops[os.getpid()]


def error_in(failure: Any) -> Error:
    """Return the exception that stands for a Failure message."""
    kind = {failure.USAGE: UsageError, failure.DENIED: UnreachableError}.get(failure.code, Error)
    return kind(messages.text_of(failure.message), messages.text_of(failure.field))


class Link(asyncio.BufferedProtocol):
    """Hands each message to the listener of its request. Use it only on the event loop."""

    def __init__(self, url: ServiceUrl) -> None:
        self.listeners: dict[int, Callable[[Any], None]] = {}
        self.loss: Error | None = None
        self._url = url
        self._name = f"the service at {url.address}"
        self._welcome: asyncio.Future[Any] = asyncio.get_running_loop().create_future()
        self._transport: asyncio.Transport
        self._pinger: asyncio.Task[None] | None = None
        self._unanswered_pings = 0
        self._expect(_PREFIX_BYTES, is_prefix=True)

    @classmethod
    async def open(cls, url: ServiceUrl) -> "Link":
        """Connect, and shake hands."""
        link = cls(url)
        try:
            await asyncio.wait_for(link._greet(), _HANDSHAKE_S)
        except Error as error:
            link.close(error)
            raise
        except OSError as error:
            link.close(Error("the handshake failed"))
            cause = error.strerror or "it did not answer"
            raise UnreachableError(
                f"cannot reach {link._name}: {cause}; check that it is running, and any ssh tunnel"
            ) from None
        return link

    def send(self, **kind: Any) -> None:
        """Send a CallerMessage with these fields."""
        if self.loss is None:
            body = messages.CallerMessage(**kind).SerializeToString()
            self._transport.write(len(body).to_bytes(_PREFIX_BYTES, "big") + body)

    def close(self, loss: Error) -> None:
        """End the link. Open requests and later ones fail with this error."""
        if self.loss is not None:
            return
        self.loss = loss
        if hasattr(self, "_transport"):
            self._transport.abort()
        if self._pinger is not None:
            self._pinger.cancel()
        if not self._welcome.done():
            self._welcome.set_result(None)
        for listener in list(self.listeners.values()):
            listener(loss)

    async def _greet(self) -> None:
        tls = None
        if self._url.fingerprint:
            # The URL names the one certificate that is trusted, so no authority has a say.
            tls = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
            tls.check_hostname, tls.verify_mode = False, ssl.CERT_NONE
            tls.minimum_version = ssl.TLSVersion.TLSv1_3
        loop = asyncio.get_running_loop()
        await loop.create_connection(lambda: self, self._url.host, self._url.port, ssl=tls)
        self._check_peer()
        versions = {"oldest_version": PROTOCOL_VERSION, "newest_version": PROTOCOL_VERSION}
        self.send(hello={**versions, "token": self._url.token.encode()})
        welcome = await self._welcome
        if self.loss is not None:
            raise self.loss
        if welcome.revision < PROTOCOL_REVISION:
            raise UnreachableError(
                f"{self._name} is {welcome.software}, which is too old for Python; upgrade it"
            )
        if welcome.patience_s > 0:
            self._pinger = loop.create_task(self._ping(max(1, welcome.patience_s)))

    def _check_peer(self) -> None:
        """Make sure that the token goes only to the service, and that nobody can overhear it."""
        if self._url.fingerprint:
            certificate = self._transport.get_extra_info("ssl_object").getpeercert(True)
            if hashlib.sha256(certificate).hexdigest() != self._url.fingerprint.lower():
                raise UnreachableError(
                    f"{self._name} has another certificate than the URL names, so it was not sent "
                    "the token; use the URL that this job wrote"
                )
        elif not ipaddress.ip_address(self._transport.get_extra_info("peername")[0]).is_loopback:
            raise UnreachableError(
                f"the URL of {self._name} has no sha256=, so its token would travel unencrypted; "
                "use the whole URL, or an ssh tunnel"
            )

    async def _ping(self, patience_s: float) -> None:
        """Silence is counted in pings and not by the clock, so a laptop may sleep meanwhile."""
        while self._unanswered_pings <= _MOST_PINGS:
            await asyncio.sleep(patience_s / (_MOST_PINGS + 1))
            if self.listeners:
                self._unanswered_pings += 1
                self.send(ping={})
        self._lose("it has stopped answering")

    def _lose(self, cause: str) -> None:
        self.close(UnreachableError(f"lost {self._name}: {cause}; check that it is still running"))

    def _expect(self, count: int, is_prefix: bool) -> None:
        self._buffer, self._filled, self._is_prefix = bytearray(count), 0, is_prefix

    def connection_made(self, transport: asyncio.BaseTransport) -> None:
        self._transport = cast(asyncio.Transport, transport)

    def connection_lost(self, exc: Exception | None) -> None:
        self._lose(str(exc) if exc else "it closed the connection")

    def get_buffer(self, sizehint: int) -> memoryview:
        return memoryview(self._buffer)[self._filled :]

    def buffer_updated(self, nbytes: int) -> None:
        self._unanswered_pings = 0
        self._filled += nbytes
        if self._filled < len(self._buffer):
            return
        whole = self._buffer
        if not self._is_prefix:
            self._expect(_PREFIX_BYTES, is_prefix=True)
            return self._deliver(messages.ServiceMessage.FromString(memoryview(whole)))
        length = int.from_bytes(whole, "big")
        if length > _LONGEST_WELCOME and not self._welcome.done():
            stranger = f"{self._name} does not speak the Teravox protocol; check the port"
            self.close(UnreachableError(stranger))
            length = 0
        self._expect(length or _PREFIX_BYTES, is_prefix=length == 0)

    def _deliver(self, message: Any) -> None:
        if message.id in self.listeners:
            self.listeners[message.id](message)
        elif message.id == 0 and message.HasField("failure"):
            self.close(error_in(message.failure))
        elif message.HasField("welcome") and not self._welcome.done():
            self._welcome.set_result(message.welcome)
