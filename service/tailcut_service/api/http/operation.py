"""Declaring a route once, for both Litestar and the OpenAPI document.

Litestar gives a handler its path parameters and dependencies. Its own parsing is lax ("3" passes
for 3) and ignores unknown parameters, so `query` and `body` are read strictly here.
"""

import asyncio
import inspect
from collections import defaultdict
from collections.abc import Awaitable, Callable, Iterable, Mapping
from dataclasses import dataclass
from typing import Any, Literal, get_args

import msgspec
from litestar import HttpMethod, route
from litestar.handlers import HTTPRouteHandler
from litestar.params import SkipValidation
from litestar.response.base import ASGIResponse
from msgspec import Struct

from tailcut_projections.game import Game
from tailcut_service.api.http.authentication import require_unsuspended
from tailcut_service.api.http.bodies import read_json
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.disconnects import is_abandoned
from tailcut_service.api.http.etags import digest, known_tags, tagged_reply
from tailcut_service.api.http.queries import Query, parameters_of, read_query
from tailcut_service.api.http.replies import NO_STORE, EncodedGame, game_reply
from tailcut_service.runtime.fair_queue import current_client
from tailcut_service.store.errors import Unavailable

Handler = Callable[..., Awaitable[Any]]

_encode = msgspec.json.Encoder().encode
_REQUEST = inspect.Parameter("request", inspect.Parameter.KEYWORD_ONLY, annotation=RequestContext)


class Nothing(Struct, forbid_unknown_fields=True):
    """The body of a request that takes none."""


@dataclass(frozen=True, kw_only=True)
class Operation:
    """The declaration of one route, from which its part of the OpenAPI document is made."""

    name: str
    docstring: str
    method: str
    path: str
    tag: str
    status: int
    needs_token: bool
    stores: int
    while_suspended: bool
    headers: tuple[str, ...]
    refusals: tuple[str, ...]
    query: type[Query]
    body: Any
    reply: Any
    other_media: Mapping[str, str]

    @property
    def is_tagged(self) -> bool:
        """Whether the route's JSON has an ETag, and so may be a 304."""
        return self.method == "GET" and self.reply is not None


def operation(
    method: Literal["GET", "POST", "PUT", "PATCH", "DELETE"],
    path: str,
    *,
    tag: str,
    status: int = 200,
    needs_token: bool = False,
    stores: int = 0,
    while_suspended: bool = False,
    headers: tuple[str, ...] = (),
    refusals: tuple[str, ...] = (),
    raw_body: type | None = None,
    other_media: Mapping[str, str] | None = None,
) -> Callable[[Handler], HTTPRouteHandler]:
    """The handler's name is the operation's id, and its docstring the summary and description.

    Its return annotation is the reply's schema. To send anything but JSON it returns an
    ASGIResponse, and describes that in `other_media`, by media type. `refusals` lists the problem
    codes beyond those that any route has. `raw_body` is the schema of a body that it reads itself.
    `stores` is about how many bytes a success adds for good, beside any records of a game; such a
    request is refused past the quota on storage.
    """

    def declare(handler: Handler) -> HTTPRouteHandler:
        hints = inspect.get_annotations(handler)
        declared = Operation(
            name=handler.__name__,
            docstring=handler.__doc__ or "",
            method=method,
            path=path,
            tag=tag,
            status=status,
            needs_token=needs_token,
            stores=stores,
            while_suspended=while_suspended or method == "GET",
            headers=headers,
            refusals=refusals,
            query=hints.get("query", Query),
            body=raw_body or hints.get("body"),
            reply=_json_part(hints["return"]),
            other_media=other_media or {},
        )
        return route(
            path,
            http_method=[HttpMethod.GET, HttpMethod.HEAD]
            if method == "GET"
            else HttpMethod(method),
            status_code=200,  # The reply sets the real one. A DELETE's default would forbid that.
            name=declared.name,
            opt={"operation": declared},
        )(_strict(handler, declared, reads_body=method in ("POST", "PATCH") and not raw_body))

    return declare


def _strict(handler: Handler, declared: Operation, *, reads_body: bool) -> Handler:
    """Wrap a handler for Litestar, which then sees `request` but neither `query` nor `body`."""
    hints = inspect.get_annotations(handler)
    decoder = msgspec.json.Decoder(hints.get("body", Nothing))
    is_tagged, query = declared.is_tagged, hints.get("query")
    needs_query = any(it.required for it in parameters_of(declared.query))

    async def handle(request: RequestContext, **given: object) -> ASGIResponse:
        if declared.needs_token:
            request.player  # noqa: B018 - A missing token comes before a malformed request.
        if not declared.while_suspended:
            require_unsuspended(request.user)
        if "request" in hints:
            given["request"] = request
        if request.scope["query_string"] or needs_query:
            asked = read_query(request.scope["query_string"], declared.query)
            given |= {"query": asked} if query else {}
        elif query:
            given["query"] = query()
        if reads_body:
            body = read_json(await request.json_text(), decoder)
            given |= {"body": body} if "body" in hints else {}
        if declared.stores:
            request.auth.quotas.require_room(current_client.get())
        try:
            result = await handler(**given)
        except asyncio.CancelledError:
            if is_abandoned(request.scope):
                raise
            # Or else the server would answer with a plain 500.
            raise Unavailable("The server stopped before a request was done.") from None
        if declared.stores:
            request.auth.quotas.stored(current_client.get(), declared.stores)
        if type(result) is EncodedGame:
            return game_reply(result, declared.status)
        if isinstance(result, ASGIResponse):
            return result
        json = b"" if result is None else _encode(result)
        if is_tagged:
            return tagged_reply(json, digest(json), known_tags(request))
        return ASGIResponse(body=json, status_code=declared.status, headers=NO_STORE)

    others = {name: it for name, it in hints.items() if name not in ("query", "body", "return")}
    others["request"] = RequestContext
    # These are our own objects and the path's text, which Litestar would check through a hook.
    unchecked: Any = SkipValidation
    annotations = {name: unchecked[it] for name, it in others.items()}
    parameters = [_REQUEST.replace(name=name, annotation=it) for name, it in annotations.items()]
    handle.__annotations__ = annotations | {"return": ASGIResponse}
    handle.__signature__ = inspect.Signature(parameters, return_annotation=ASGIResponse)  # type: ignore[attr-defined]
    return handle


def options_routes(routes: Iterable[HTTPRouteHandler]) -> list[HTTPRouteHandler]:
    """Return an OPTIONS route for each path. Litestar's own names only one of a path's methods."""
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
    kind = next((kind for kind in choices if kind not in (ASGIResponse, None)), None)
    return Game if kind is EncodedGame else kind
