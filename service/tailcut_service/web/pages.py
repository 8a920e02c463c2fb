"""Serving the pages. Nothing on them loads from another host."""

import hashlib
from collections.abc import Callable
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from typing import Any

from litestar import Request, Response, get
from litestar.handlers import HTTPRouteHandler

from tailcut_domain.registry import Registry
from tailcut_service.api.openapi.document import render

_HERE = Path(__file__).parent
_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' data:; "
    "connect-src 'self'; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
)
# Swagger UI styles some of its elements inline.
_DOCS_POLICY = _POLICY.replace("style-src 'self'", "style-src 'self' 'unsafe-inline'")
_MEDIA_TYPES = {
    ".css": "text/css",
    ".html": "text/html",
    ".js": "text/javascript",
    ".json": "application/json",
    ".svg": "image/svg+xml",
}


def routes(registry: Registry) -> list[HTTPRouteHandler]:
    """One route per file, so no path from a request ever reaches the file system."""
    static = _HERE / "static"
    files = {
        f"/static/{path.relative_to(static).as_posix()}": path
        for path in static.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    files |= {"/": static / "index.html", "/docs": _HERE / "docs.html"}
    files |= {f"/docs/{path.name}": path for path in (_HERE / "docs.js", *_swagger_ui())}
    return [
        _page("/openapi.json", ".json", cache(partial(render, registry))),
        *(_page(url, path.suffix, path.read_bytes) for url, path in files.items()),
    ]


def _swagger_ui() -> list[Path]:
    """Found without importing the package, of which only these two files are wanted."""
    package = find_spec("swagger_ui")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("swagger-ui-py is not installed")
    folder = Path(package.origin).with_name("static")
    return [folder / "swagger-ui.css", folder / "swagger-ui-bundle.js"]


def _page(url: str, suffix: str, read: Callable[[], bytes]) -> HTTPRouteHandler:
    def serve(request: Request[Any, Any, Any]) -> Response[bytes]:
        content = read()
        headers = {
            "cache-control": "no-cache",
            "content-security-policy": _DOCS_POLICY if url == "/docs" else _POLICY,
            "etag": f'"{hashlib.sha256(content).hexdigest()[:16]}"',
            "referrer-policy": "no-referrer",
        }
        if request.headers.get("if-none-match", "").removeprefix("W/") == headers["etag"]:
            return Response(b"", status_code=304, headers=headers)
        return Response(content, media_type=_MEDIA_TYPES[suffix], headers=headers)

    return get(url, sync_to_thread=True)(serve)
