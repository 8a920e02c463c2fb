"""Declaring a route once, for both Litestar and the OpenAPI document.

Litestar's own parsing is lax ("3" passes for 3) and ignores unknown parameters, so a handler takes
a Call and, if it wants them, a `query` and a `body`, which msgspec reads strictly.
"""

import asyncio
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args, get_type_hints

import msgspec
from litestar import HttpMethod, Request, route
from litestar.handlers import HTTPRouteHandler
from litestar.response.base import ASGIResponse
from msgspec import Struct

from tailcut_service.api.bodies import read_json
from tailcut_service.api.call import Call
from tailcut_service.api.queries import Query, read_query
from tailcut_service.api.reply import JsonReply
from tailcut_service.store.errors import Unavailable

Handler = Callable[..., Awaitable[Any]]


class Nothing(Struct, forbid_unknown_fields=True):
    """The body of a request that takes none."""


@dataclass(frozen=True, kw_only=True)
class Operation:
    name: str
    docstring: str
    method: str
    path: str
    tag: str
    status: int
    needs_token: bool
    headers: tuple[str, ...]
    refusals: tuple[str, ...]
    query: type[Query]
    body: Any
    reply: Any
    other_media: Mapping[str, str]


def operation(
    method: Literal["GET", "POST", "PATCH", "DELETE"],
    path: str,
    *,
    tag: str,
    status: int = 200,
    needs_token: bool = False,
    headers: tuple[str, ...] = (),
    refusals: tuple[str, ...] = (),
    raw_body: type | None = None,
    other_media: Mapping[str, str] | None = None,
) -> Callable[[Handler], HTTPRouteHandler]:
    """The handler's name is the operation's id, and its docstring the summary and description.

    Its return annotation is the reply's schema. To send anything but JSON it returns an
    ASGIResponse, and describes that in `other_media`, by media type. `refusals` lists the problem
    codes beyond those that any route has. `raw_body` is the schema of a body that it reads itself.
    """

    def declare(handler: Handler) -> HTTPRouteHandler:
        hints = get_type_hints(handler)
        query_type = hints.get("query", Query)
        reads_body = method in ("POST", "PATCH") and raw_body is None
        decoder = msgspec.json.Decoder(hints.get("body", Nothing))

        async def handle(request: Request[Any, Any, Any]) -> ASGIResponse:
            call = Call(request)
            await call.admit()
            if needs_token:
                call.player  # noqa: B018 - A missing token comes before a malformed request.
            parts: dict[str, object] = {}
            if (query_string := request.scope["query_string"]) or "query" in hints:
                query = read_query(query_string, query_type)
                parts |= {"query": query} if "query" in hints else {}
            if reads_body:
                body = read_json(await call.body(), decoder)
                parts |= {"body": body} if "body" in hints else {}
            try:
                result = await handler(call, **parts)
            except asyncio.CancelledError:  # Or else the server would answer with a plain 500.
                raise Unavailable("The server stopped before a request was done.") from None
            return result if isinstance(result, ASGIResponse) else JsonReply(result, status)

        declared = Operation(
            name=handler.__name__,
            docstring=handler.__doc__ or "",
            method=method,
            path=path,
            tag=tag,
            status=status,
            needs_token=needs_token,
            headers=headers,
            refusals=refusals,
            query=query_type,
            body=raw_body or hints.get("body"),
            reply=_json_part(hints["return"]),
            other_media=other_media or {},
        )
        return route(
            path.replace("{id}", "{id:str}"),
            http_method=HttpMethod(method),
            status_code=200,  # `handle` sets the real one. A DELETE's default would forbid that.
            name=declared.name,
            opt={"operation": declared},
        )(handle)

    return declare


def options_routes(routes: Iterable[HTTPRouteHandler]) -> list[HTTPRouteHandler]:
    """An OPTIONS route per path. Litestar's own names only one of a path's methods."""
    methods: dict[str, set[str]] = defaultdict(lambda: {"OPTIONS"})
    for handler in routes:
        for path in handler.paths:
            methods[path].update(handler.http_methods)

    def answer(path: str) -> HTTPRouteHandler:
        async def allow() -> ASGIResponse:
            return ASGIResponse(
                status_code=204, headers={"allow": ", ".join(sorted(methods[path]))}
            )

        return route(path, http_method=HttpMethod.OPTIONS)(allow)

    return [answer(path) for path in methods]


def _json_part(annotation: Any) -> Any:
    choices = get_args(annotation) if ASGIResponse in get_args(annotation) else (annotation,)
    return next((kind for kind in choices if kind not in (ASGIResponse, type(None))), None)
