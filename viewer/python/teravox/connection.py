"""Requests to a service, as plain calls that any thread may make."""

import asyncio
import itertools
import os
import queue
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from typing import Any, NamedTuple

from teravox import messages
from teravox.errors import Error, UnreachableError
from teravox.link import Link, error_in, event_loop
from teravox.url import ServiceUrl

PartReader = Callable[[bytes], None]
ProgressReader = Callable[[str, float], None]

# The service takes 64 open requests from one connection, and messages of 16 MiB.
_MOST_OPEN_REQUESTS = 60
_MOST_REQUEST_BYTES = (16 << 20) - 1024
_CANCELLING_S = 10


class Answer(NamedTuple):
    """A reply, and the Reply message around it, which has the warnings and the time."""

    reply: Any
    envelope: Any


class _Exchange:
    """One request on its way. The calling thread takes its events, and the loop does the rest."""

    def __init__(self, number: int, request: Any, on_part: PartReader | None) -> None:
        self.number = number
        self.type = request.DESCRIPTOR.full_name.encode()
        self.body = request.SerializeToString()
        self.on_part = on_part
        self.is_cancelled = False
        self.events: queue.SimpleQueue[Any] = queue.SimpleQueue()


class Connection:
    """A connection to a service. Closing it cancels its requests and frees its temporary cubes."""

    def __init__(self, url: ServiceUrl) -> None:
        self.url = url
        self._process = os.getpid()
        self._loop = event_loop()
        self._numbers = itertools.count(1)
        self._slots = asyncio.Semaphore(_MOST_OPEN_REQUESTS)
        self._link = asyncio.run_coroutine_threadsafe(Link.open(url), self._loop).result()

    @property
    def is_open(self) -> bool:
        return self._link.loss is None and self._process == os.getpid()

    def call(
        self,
        request: Any,
        *,
        parts: Iterable[bytes] = (),
        on_part: PartReader | None = None,
        on_progress: ProgressReader | None = None,
    ) -> Answer:
        """Send a request, and wait for its reply. Any exception meanwhile cancels the request.

        The `parts` are sent as the service asks for them. `on_part` gets each part of a large
        result. It runs on the connection's thread, so it must make no request.
        """
        if self._process != os.getpid():
            raise UnreachableError(
                "this connection belongs to the parent process; open the cube again in this one"
            )
        exchange = _Exchange(next(self._numbers), request, on_part)
        if len(exchange.body) > _MOST_REQUEST_BYTES:
            raise Error("the request is larger than the service accepts")
        ended = asyncio.run_coroutine_threadsafe(self._run(exchange), self._loop)
        try:
            envelope = self._wait(exchange, iter(parts), on_progress)
        except BaseException:
            self._loop.call_soon_threadsafe(self._cancel, exchange)
            with suppress(TimeoutError):
                ended.result(_CANCELLING_S)
            raise
        return Answer(messages.reply_class(request).FromString(envelope.body), envelope)

    def post(self, request: Any) -> None:
        """Send a request whose outcome does not matter. A finaliser may call this."""
        if self.is_open:
            exchange = _Exchange(next(self._numbers), request, None)
            asyncio.run_coroutine_threadsafe(self._run(exchange), self._loop)

    def close(self) -> None:
        if self.is_open:
            loss = UnreachableError("the connection to the service has been closed")
            self._loop.call_soon_threadsafe(self._link.close, loss)

    def _wait(
        self, exchange: _Exchange, parts: Iterator[bytes], on_progress: ProgressReader | None
    ) -> Any:
        while True:
            event = exchange.events.get()
            if isinstance(event, BaseException):
                raise event
            kind = event.WhichOneof("kind")
            if kind == "reply":
                return event.reply
            if kind == "failure":
                raise error_in(event.failure)
            if kind == "progress" and on_progress is not None:
                on_progress(event.progress.activity, event.progress.fraction)
            if kind == "ready" and (body := next(parts, None)) is not None:
                self._loop.call_soon_threadsafe(self._send_part, exchange, body)

    async def _run(self, exchange: _Exchange) -> None:
        ended = asyncio.Event()

        def listen(event: Any) -> None:
            if isinstance(event, Error):
                # Each thread raises a copy, since an exception holds its traceback.
                exchange.events.put(type(event)(str(event)))
                ended.set()
            elif event.HasField("part"):
                self._take_part(exchange, event.part)
            else:
                exchange.events.put(event)
                if event.WhichOneof("kind") in ("reply", "failure"):
                    ended.set()

        async with self._slots:
            if exchange.is_cancelled or self._link.loss is not None:
                return listen(self._link.loss or Error("the request was cancelled"))
            self._link.listeners[exchange.number] = listen
            request = {"id": exchange.number, "type": exchange.type, "body": exchange.body}
            self._link.send(request=request)
            await ended.wait()
            del self._link.listeners[exchange.number]

    def _take_part(self, exchange: _Exchange, part: bytes) -> None:
        if exchange.on_part is None or exchange.is_cancelled:
            return
        try:
            exchange.on_part(part)
        except Exception as error:
            exchange.on_part = None
            exchange.events.put(error)

    def _send_part(self, exchange: _Exchange, body: bytes) -> None:
        self._link.send(part={"id": exchange.number, "body": body})

    def _cancel(self, exchange: _Exchange) -> None:
        exchange.is_cancelled = True
        if exchange.number in self._link.listeners:
            self._link.send(cancel={"id": exchange.number})
