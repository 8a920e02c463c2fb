"""Serving the pages. Nothing on them loads from another host."""

from collections.abc import Callable, Sequence
from functools import cache, partial
from importlib.util import find_spec
from pathlib import Path
from string import Template
from typing import Any, NamedTuple

from litestar import HttpMethod, Request, Response, Router, route
from litestar.di import NamedDependency
from litestar.exceptions import NotFoundException
from litestar.types import ASGIApp, Middleware, Receive, Scope, Send

from tailcut_domain.registry import Registry
from tailcut_service.api.http.etags import digest, known_tags
from tailcut_service.api.http.observation import body_sender
from tailcut_service.api.http.public_url import public_url
from tailcut_service.api.http.replies import NO_STORE
from tailcut_service.api.openapi.document import render
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.settings import Settings
from tailcut_service.store.store import Store

_HERE = Path(__file__).parent
_CONSENT = "/oauth/authorize"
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


class _File(NamedTuple):
    suffix: str
    read: Callable[[], bytes]


def router(registry: Registry, middleware: Sequence[Middleware]) -> Router:
    """Route the pages from a fixed table, so that no request's path reaches the file system."""
    static = _HERE / "static"
    files = {
        f"/static/{path.relative_to(static).as_posix()}": path
        for path in static.rglob("*")
        if path.suffix in _MEDIA_TYPES
    }
    files |= {
        "/": static / "index.html",
        "/docs": _HERE / "docs.html",
        _CONSENT: _HERE / "authorize.html",
    }
    files |= {f"/docs/{path.name}": path for path in (_HERE / "docs.js", *_swagger_ui())}
    pages = {url: _File(path.suffix, path.read_bytes) for url, path in files.items()}
    pages["/openapi.json"] = _File(".json", cache(partial(render, registry)))
    paths = ["/static/{file:path}", *(url for url in pages if not url.startswith("/static/"))]

    @route(paths, http_method=[HttpMethod.GET, HttpMethod.HEAD])
    async def serve(
        request: Request[Any, Any, Any], readers: NamedDependency[Readers]
    ) -> Response[bytes]:
        if (page := pages.get(url := request.scope["path"])) is None:
            raise NotFoundException
        content, etag = await readers.small.run(_read, page)
        headers = {
            "cache-control": "no-cache",
            "content-security-policy": _DOCS_POLICY if url == "/docs" else _POLICY,
            "etag": f'"{etag}"',
            "referrer-policy": "no-referrer",
            "x-frame-options": "DENY",
        }
        if etag in known_tags(request):
            return Response(b"", status_code=304, headers=headers)
        return Response(content, media_type=_MEDIA_TYPES[page.suffix], headers=headers)

    guide = Template((_HERE / "llms.txt").read_text())

    @route("/llms.txt", http_method=[HttpMethod.GET, HttpMethod.HEAD])
    async def serve_guide(
        request: Request[Any, Any, Any], settings: NamedDependency[Settings]
    ) -> Response[str]:
        names = ", ".join(f"`{it.name}` ({it.title})" for it in registry)
        text = guide.substitute(url=public_url(request, settings), rulesets=names)
        return Response(text, media_type="text/plain", headers=NO_STORE)

    return Router("/", route_handlers=[serve, serve_guide], middleware=[_no_cors, *middleware])


def _no_cors(app: ASGIApp) -> ASGIApp:
    """Send the consent page past the layer that allows any origin, as RFC 9700 requires."""

    async def respond(scope: Scope, receive: Receive, send: Send) -> None:
        await app(scope, receive, body_sender(scope) if scope["path"] == _CONSENT else send)

    return respond


def _read(store: Store, page: _File) -> tuple[bytes, str]:
    content = page.read()
    return content, digest(content)


def _swagger_ui() -> list[Path]:
    """Return the paths of Swagger UI's two files, without importing its package."""
    package = find_spec("swagger_ui")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("swagger-ui-py is not installed")
    folder = Path(package.origin).with_name("static")
    return [folder / "swagger-ui.css", folder / "swagger-ui-bundle.js"]
