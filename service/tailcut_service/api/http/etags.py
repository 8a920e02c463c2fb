"""Entity tags, by which a client is spared a reply that it has already."""

import hashlib
from collections.abc import Collection
from typing import Any

from litestar import Request
from litestar.response.base import ASGIResponse

from tailcut_service.api.http.replies import NO_STORE


def known_tags(request: Request[Any, Any, Any]) -> Collection[str]:
    """Return the tags in If-None-Match, without their quotes and their marks of weakness."""
    listed = ",".join(request.headers.getall("if-none-match", [])).split(",")
    return {it.strip().removeprefix("W/").strip('"') for it in listed} - {""}


def digest(body: bytes) -> str:
    return hashlib.sha256(body).hexdigest()[:24]


def tagged_reply(body: bytes, tag: str, known: Collection[str]) -> ASGIResponse:
    """Return JSON with its tag, or a 304 if the client knows that tag. gzip leaves it the same."""
    headers = {**NO_STORE, "etag": f'W/"{tag}"'}
    if tag in known or "*" in known:
        return ASGIResponse(status_code=304, headers=headers)
    return ASGIResponse(body=body, status_code=200, headers=headers)
