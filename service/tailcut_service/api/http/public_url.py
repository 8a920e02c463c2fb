"""The address by which the world knows this server."""

import re
from typing import Any

from litestar import Request

from tailcut_domain.refusal import invalid
from tailcut_service.settings import Settings

is_origin = re.compile(r"https?://([A-Za-z0-9._-]+|\[[0-9A-Fa-f:.]+\])(:[0-9]{1,5})?").fullmatch


def public_url(request: Request[Any, Any, Any], settings: Settings) -> str:
    """Return the operator's setting, or else the origin that the request was sent to."""
    url = settings.public_url or f"{request.scope['scheme']}://{request.headers.get('host', '')}"
    if not is_origin(url):
        raise invalid("The Host header is missing, or is not a host with an optional port.")
    return url
