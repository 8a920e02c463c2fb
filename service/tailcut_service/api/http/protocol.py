"""uvicorn's fast HTTP/1.1 protocol, with the limits and the manners that it lacks.

This module uses uvicorn's internals, so the pin is narrow, and test_protocol.py fails if they
change.
"""

import asyncio
from http import HTTPStatus
from typing import Any, cast

import httptools
from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol, RequestResponseCycle

from tailcut_domain.refusal import Refusal, invalid
from tailcut_service.api.http import problems
from tailcut_service.api.http.authentication import ARRIVED
from tailcut_service.api.http.write_buffer import BufferedTransport

MOST_HEAD_BYTES = 64 * 1024
_MOST_IGNORED_BODY_BYTES = 1 << 20
_MOST_PIPELINED = 128
_REQUEST_SECONDS = 30
_LINGER_SECONDS = 5
_LINGER_REST_SECONDS = 0.005


class HttpProtocol(HttpToolsProtocol):
    """The handler of a client's HTTP connection, which adds limits to uvicorn's own handler.

    It limits the size of a request's headers, the time that a request takes to arrive, the size of
    an ignored body, and the requests that wait in the pipeline. It also serves HTTP/1.0, ignores
    offers of `Upgrade`, and buffers its writes.
    """

    _unbroken = 0
    """Bytes received since the parser last finished a part, all of which the parser may hold."""
    _body_bytes = 0
    _offers_upgrade = False
    _lingering = False
    _answering: RequestResponseCycle | None = None
    _deadline: asyncio.TimerHandle | None = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(cast(asyncio.Transport, BufferedTransport(transport)))
        self._close_after(self.timeout_keep_alive)

    def connection_lost(self, exc: Exception | None) -> None:
        self._close_after(None)
        if self._answering and not self._answering.response_complete:
            self._answering.disconnected = True  # uvicorn tells only the last of a pipeline.
            self._answering.message_event.set()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        self._unset_keepalive_if_required()
        while data and not self._lingering:
            room = MOST_HEAD_BYTES - self._unbroken
            data = self._parse(data[:room]) + data[room:]
        if self._lingering:
            self.transport.pause_reading()
            self.loop.call_later(_LINGER_REST_SECONDS, self._read_on)
        elif not self._deadline and (self._unbroken or self._awaits_body()):
            self._close_after(_REQUEST_SECONDS)

    def _parse(self, data: bytes) -> bytes:
        """Feed bytes to the parser, and return any that must be parsed again."""
        self._unbroken += len(data)
        try:
            self.parser.feed_data(data)
        except httptools.HttpParserUpgrade as upgrade:
            if self._offers_upgrade:
                return self._without_upgrade() + data[upgrade.args[0] :]
        except httptools.HttpParserError:
            self._refuse(invalid("Send well-formed HTTP/1.1."))
        if self._unbroken >= MOST_HEAD_BYTES:
            detail = f"Send at most {MOST_HEAD_BYTES} bytes of URL and headers."
            self._refuse(Refusal("headers_too_large", detail))
        return b""

    def on_headers_complete(self) -> None:
        self._unbroken = self._body_bytes = 0
        self._offers_upgrade = self.parser.should_upgrade() and b"upgrade" in dict(self.headers)
        if self._offers_upgrade:
            return
        if self._lingering or len(self.pipeline) >= _MOST_PIPELINED:
            raise OverflowError("this connection takes no more requests")
        super().on_headers_complete()
        if not self.pipeline:
            self._answering = self.cycle
        if self.scope["http_version"] == "1.0":
            _without_chunks(self.cycle)

    def _without_upgrade(self) -> bytes:
        """Restart the parser, and return the request's head without its `Upgrade` header.

        `curl --http2` and Java offer HTTP/2, and httptools drops the body of such a request.
        """
        method, version = self.parser.get_method(), self.parser.get_http_version().encode()
        lines = [b"%b:%b\r\n" % header for header in self.headers if header[0] != b"upgrade"]
        self.parser = httptools.HttpRequestParser(self)
        self.parser.set_dangerous_leniencies(lenient_data_after_close=True)
        return b"%b %b HTTP/%b\r\n%b\r\n" % (method, self.url, version, b"".join(lines))

    def on_body(self, body: bytes) -> None:
        self._unbroken = 0
        self._body_bytes += len(body)
        super().on_body(body)
        if self._body_bytes > _MOST_IGNORED_BODY_BYTES and not self._lingering:
            self._linger()

    def on_message_complete(self) -> None:
        self._unbroken = 0
        if not self._offers_upgrade:
            if self._deadline and not self._lingering:
                self._close_after(None)
            self.scope["state"][ARRIVED] = True
            super().on_message_complete()

    def on_response_complete(self) -> None:
        self._answering = self.pipeline[-1][0] if self.pipeline else None
        super().on_response_complete()

    def _awaits_body(self) -> bool:
        return self.cycle is not None and self.cycle.more_body and not self.cycle.response_complete

    def _refuse(self, refusal: Refusal) -> None:
        if self._answering is None:
            status, body = problems.encode(refusal)
            self.transport.write(
                f"HTTP/1.1 {status} {HTTPStatus(status).phrase}\r\n"
                f"content-type: {problems.MEDIA_TYPE}\r\ncontent-length: {len(body)}\r\n"
                "access-control-allow-origin: *\r\ncache-control: no-store\r\n"
                "connection: close\r\n\r\n".encode()
                + body
            )
            self._linger()
        else:  # A reply now would be taken as the reply to an earlier request.
            self._lingering = True
            self.transport.close()

    def _linger(self) -> None:
        """Close after a delay, since a reset now could keep the client from reading the refusal."""
        self._lingering = True
        if self._answering is None:
            self.transport.write_eof()
        self._close_after(_LINGER_SECONDS)

    def _read_on(self) -> None:
        if not self.transport.is_closing():
            self.transport.resume_reading()

    def _close_after(self, seconds: float | None) -> None:
        if self._deadline:
            self._deadline.cancel()
        self._deadline = self.loop.call_later(seconds, self.transport.close) if seconds else None


def _without_chunks(cycle: RequestResponseCycle) -> None:
    """Send a reply of unknown length unchunked, since HTTP/1.0 ends one by closing."""
    send, unsized = cycle.send, False

    async def send_plainly(message: Any) -> None:
        nonlocal unsized
        if message["type"] == "http.response.start":
            if unsized := b"content-length" not in dict(message.get("headers", ())):
                cycle.chunked_encoding = False
        elif unsized:
            cycle.expected_content_length = len(message.get("body", b""))
        await send(message)

    cycle.send = send_plainly  # type: ignore[method-assign]
