"""Sends a signed request to a webhook's URL."""

import asyncio
import errno
import os
import socket
import ssl
from collections.abc import Collection
from functools import partial
from typing import Any, NamedTuple

import aiohttp
import msgspec
from aiohttp.abc import AbstractResolver
from aiohttp.client_proto import ResponseHandler

from tailcut_service.runtime.clock import Clock
from tailcut_service.webhooks.addresses import NOT_ALLOWED, Network, is_allowed
from tailcut_service.webhooks.messages import signed_headers

TIMEOUT_SECONDS = 15
MOST_REPLY_BYTES = 4_096

_MOST_READ_BYTES = 32_768
"""The most that is read of one reply, with its headers and any framing."""
_IDLE_SECONDS = 4  # Less than Node.js and uvicorn allow, so that no connection closes when reused.


class Reply(NamedTuple):
    """What came of one request."""

    error: str | None
    """Why the request failed, in words for the webhook's owner, or None after a 2xx."""
    status: int = 0
    body: bytes = b""
    retry_seconds: int = 0
    """What a `Retry-After` header asked for."""


class _BoundedHandler(ResponseHandler):
    """Stops reading past a limit. aiohttp would parse interim replies or padding without end."""

    _room = 0

    def set_response_params(self, **details: Any) -> None:
        self._room = _MOST_READ_BYTES
        super().set_response_params(**details)

    def data_received(self, data: bytes) -> None:
        taken, self._room = data[: self._room], max(0, self._room - len(data))
        if taken or not data:
            super().data_received(taken)
        if len(taken) < len(data) and self.transport:
            self.force_close()  # So that the connection is not used again.
            self.transport.pause_reading()


class Sender:
    """Posts messages to webhooks, for the Registrar and the Dispatcher.

    It checks the address of each socket before connecting it, follows no redirect, uses no proxy
    and keeps no cookie. Names are resolved by c-ares, so that a slow one occupies no thread.
    """

    def __init__(
        self,
        networks: Collection[Network],
        clock: Clock,
        resolver: AbstractResolver | None = None,
        timeout_seconds: float = TIMEOUT_SECONDS,
    ) -> None:
        self.networks = networks
        self._clock = clock
        self._resolver = resolver
        self._timeout_seconds = timeout_seconds
        self._sessions: dict[bool, aiohttp.ClientSession] = {}

    async def post(self, url: str, secret: str, message_id: str, message: object) -> Reply:
        body = msgspec.json.encode(message)
        headers = signed_headers(secret, message_id, int(self._clock.wall()), body)
        session = self._session(encrypted=url.lower().startswith("https:"))
        try:
            async with (
                asyncio.timeout(self._timeout_seconds),
                session.post(url, data=body, headers=headers, allow_redirects=False) as response,
            ):
                return await _read(response)
        except TimeoutError:
            return Reply(f"No whole reply came within {self._timeout_seconds:g} seconds.")
        except (aiohttp.ClientError, OSError, UnicodeError) as error:
            return Reply(_in_words(error))

    async def close(self) -> None:
        for session in self._sessions.values():
            await session.close()
        if self._resolver:
            await self._resolver.close()

    def _session(self, *, encrypted: bool) -> aiohttp.ClientSession:
        if encrypted not in self._sessions:
            self._resolver = self._resolver or aiohttp.AsyncResolver()
            connector = aiohttp.TCPConnector(
                resolver=self._resolver,
                socket_factory=partial(self._socket, encrypted),
                limit=0,  # The callers bound their requests, and none may wait for another's.
                keepalive_timeout=_IDLE_SECONDS,
            )
            handler: type[ResponseHandler] = _BoundedHandler
            connector._factory = partial(handler, loop=asyncio.get_running_loop())
            self._sessions[encrypted] = aiohttp.ClientSession(
                connector=connector,
                cookie_jar=aiohttp.DummyCookieJar(),
                headers={"user-agent": "Tailcut", "accept-encoding": "identity"},
                auto_decompress=False,
                read_bufsize=MOST_REPLY_BYTES,
                timeout=aiohttp.ClientTimeout(),
            )
        return self._sessions[encrypted]

    def _socket(self, encrypted: bool, target: aiohttp.AddrInfoType) -> socket.socket:
        family, kind, protocol, _, (address, *_) = target
        if not is_allowed(str(address), self.networks, encrypted=encrypted):
            raise PermissionError(errno.EACCES, NOT_ALLOWED)
        return socket.socket(family, kind, protocol)


async def _read(response: aiohttp.ClientResponse) -> Reply:
    status, body = response.status, b""
    if not 200 <= status < 300:
        asked = response.headers.get("retry-after", "")
        seconds = int(asked[:9]) if asked.isascii() and asked.isdigit() else 0
        advice = " Redirects are not followed." if 300 <= status < 400 else ""
        return Reply(f"The reply had the status {status}.{advice}", status, b"", seconds)
    while more := await response.content.read(MOST_REPLY_BYTES - len(body)):
        body += more
    return Reply(None, status, body)


def _in_words(error: Exception) -> str:
    """Describe a failure without any address or text that came from the other side."""
    match error:
        case aiohttp.ClientConnectorDNSError():
            return "The host's name could not be resolved."
        case aiohttp.ClientConnectorCertificateError():
            return "The TLS certificate is not valid for this host, or is not trusted."
        case aiohttp.ClientSSLError() | ssl.SSLError():
            return "The TLS handshake failed."
        case OSError() if error.strerror == NOT_ALLOWED:
            return NOT_ALLOWED
        case aiohttp.ClientConnectorError():
            return f"No connection could be made: {os.strerror(error.errno or errno.EHOSTUNREACH)}."
        case aiohttp.InvalidURL() | UnicodeError():
            return "The URL's host is not a valid name or address."
        case aiohttp.ClientResponseError() | aiohttp.ClientPayloadError():
            return "The reply was not well-formed HTTP."
    return "The connection closed before a reply came."
