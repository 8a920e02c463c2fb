"""Requests that outlast a busy or restarting server, and take none of its replies on trust."""

import os
import re
import time
import uuid
import zlib
from collections.abc import Container, Iterable, Mapping
from contextlib import suppress
from typing import Any, TypeVar
from urllib.request import getproxies, proxy_bypass

import httpx
import msgspec

T = TypeVar("T")
Query = Mapping[str, str | int | None]

SMALL_REPLY = 1 << 20
LARGE_REPLY = 24 << 20
"""The most bytes in a page of the feed, which may be one very long game."""

_PAGE_OF_THE_SERVER = re.compile(r"(?<!/)(/v1)?(/log|/docs|/openapi\.json)?/*([?#].*)?$")
"""What may follow a server's address in a URL that is pasted from a browser."""
_REPLY_SECONDS = 120
_LONGEST_PAUSE_SECONDS = 30


class RemoteError(Exception):
    """The server cannot be reached, or has answered nonsense."""


class Unreachable(RemoteError):
    """The server has not answered at all."""


class Refused(RemoteError):
    """The server has answered with an error, whose `code` says which."""

    def __init__(self, path: str, status: int, code: str, detail: str) -> None:
        super().__init__(f"{path} answered {status}: {detail[:200]}")
        self.status = status
        self.code = code
        self.detail = detail[:200]


class _Problem(msgspec.Struct):
    code: str = ""
    detail: str = "Is this a Tailcut server?"


class Remote:
    """The client by which commands reach a server.

    A request is tried again for `timeout_seconds` while the server is away, and for longer while
    the server answers 429. A redirect is reported and never followed.
    """

    def __init__(self, url: str, *, token: str | None = None, timeout_seconds: float = 10) -> None:
        self.url = _PAGE_OF_THE_SERVER.sub("", url.strip(), count=1)
        self.timeout_seconds = timeout_seconds
        headers = {"Accept-Encoding": "gzip", "User-Agent": "tailcut"} | (
            {"Authorization": f"Bearer {token}"} if token else {}
        )
        try:
            if (base := httpx.URL(f"{self.url}/v1")).scheme not in ("http", "https"):
                raise httpx.InvalidURL("it does not begin http:// or https://")
        except (httpx.InvalidURL, UnicodeError) as error:
            raise RemoteError(f"{url} is not a server's URL: {error}.") from None
        try:
            certificates = httpx.create_ssl_context()
        except OSError as error:
            setting = f"SSL_CERT_FILE={os.environ.get('SSL_CERT_FILE', '')}"
            raise RemoteError(f"Cannot read {setting}: {error.strerror}.") from None
        self._proxy = _proxy_setting(base)
        try:
            self._http = httpx.Client(
                base_url=base,
                headers=headers,
                timeout=httpx.Timeout(75, connect=5),
                limits=httpx.Limits(max_connections=None),
                verify=certificates,
                trust_env=self._proxy is not None,  # Unused settings need not be readable.
            )
        except ImportError:
            raise RemoteError(
                "A SOCKS proxy is set in ALL_PROXY, HTTP_PROXY or HTTPS_PROXY. Either pip install "
                f"'httpx[socks]', or add {base.host} to NO_PROXY."
            ) from None
        except (httpx.InvalidURL, ValueError) as error:
            raise RemoteError(
                f"Cannot use the proxy settings in {self._proxy} and NO_PROXY: {error}. Name the "
                "proxy as http://HOST:PORT, and list no IPv6 network in NO_PROXY."
            ) from None

    def close(self) -> None:
        self._http.close()

    def read(self, path: str, query: Query | None = None, most: int = SMALL_REPLY) -> bytes:
        given = {name: it for name, it in (query or {}).items() if it is not None}
        return self._persist("GET", path, most, params=given)

    def read_once(self, path: str) -> bytes:
        """Read without waiting out a 503, which a server may give for one game for ever."""
        return self._persist("GET", path, LARGE_REPLY, passing=(429,))

    def get(self, path: str, kind: type[T], query: Query | None = None) -> T:
        return decode(path, self.read(path, query, LARGE_REPLY), kind)

    def post(
        self, path: str, kind: type[T], body: object, if_match: int | None = None, key: str = ""
    ) -> T:
        """Send a request that takes effect once, however often it is sent with the same `key`."""
        headers = {"Idempotency-Key": key or uuid.uuid4().hex}
        headers |= {"If-Match": str(if_match)} if if_match else {}
        content = msgspec.json.encode(body)
        reply = self._persist("POST", path, SMALL_REPLY, content=content, headers=headers)
        return decode(path, reply, kind)

    def _persist(
        self,
        method: str,
        path: str,
        most: int,
        passing: Container[int] = (429, 502, 503, 504),
        **details: Any,
    ) -> bytes:
        began, pause = time.monotonic(), 0.1
        while True:
            timeout_seconds = self.timeout_seconds
            try:
                with self._http.stream(method, path, **details) as reply:
                    body = _body(path, reply, most)
                if reply.is_success:
                    return body
                if reply.next_request:
                    moved = str(reply.next_request.url).partition(f"/v1{path}")[0]
                    raise RemoteError(
                        f"{self.url} redirects to {moved[:200]}. If that is the server, give "
                        "that address."
                    )
                failure: RemoteError = _refusal(path, reply.status_code, body)
                if reply.status_code not in passing:
                    raise failure
                timeout_seconds *= 30 if reply.status_code == 429 else 1
                with suppress(ValueError):
                    pause = max(pause, min(int(reply.headers.get("retry-after", "")), 86_400))
            except httpx.HTTPError as error:
                route = f" with the proxy in {self._proxy}" if self._proxy else ""
                cause = str(error) or type(error).__name__
                failure = Unreachable(f"Cannot reach {self.url}{route}: {cause}")
            if time.monotonic() + pause - began > timeout_seconds:
                raise failure
            time.sleep(pause)
            pause = min(2 * pause, _LONGEST_PAUSE_SECONDS, max(1, (time.monotonic() - began) / 4))


def decode(path: str, body: bytes | msgspec.Raw, kind: type[T]) -> T:
    try:
        return msgspec.json.decode(body, type=kind)
    except (msgspec.DecodeError, UnicodeError, RecursionError) as error:
        raise RemoteError(f"{path} answered nonsense: {str(error)[:200]}.") from None


def _proxy_setting(url: httpx.URL) -> str | None:
    """Return the name of the variable that sets a proxy for this URL, or None if none does."""
    schemes = [it for it in (url.scheme, "all") if it in getproxies()]
    return f"{schemes[0].upper()}_PROXY" if schemes and not proxy_bypass(url.host) else None


def _refusal(path: str, status: int, body: bytes) -> Refused:
    problem = _Problem()
    with suppress(RemoteError):
        problem = decode(path, body, _Problem)
    return Refused(path, status, problem.code, problem.detail)


def _body(path: str, reply: httpx.Response, most: int) -> bytes:
    """Return a body of at most `most` bytes. httpx would unpack a piece however large it is."""
    packed = reply.headers.get("content-encoding") == "gzip"
    body = _bounded(path, reply.iter_raw(), most)
    try:
        return (
            _bounded(path, [zlib.decompressobj(31).decompress(body, most + 1)], most)
            if packed
            else body
        )
    except zlib.error as error:
        raise RemoteError(f"{path} answered nonsense: {error}.") from None


def _bounded(path: str, pieces: Iterable[bytes], most: int) -> bytes:
    body, give_up = bytearray(), time.monotonic() + _REPLY_SECONDS
    for piece in pieces:
        body += piece
        if len(body) > most:
            raise RemoteError(f"{path} answered with more than {most:,} bytes.")
        if time.monotonic() > give_up:
            raise RemoteError(f"{path} took more than {_REPLY_SECONDS} s to answer.")
    return bytes(body)
