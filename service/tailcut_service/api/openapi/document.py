"""The document's paths, parameters and replies."""

import inspect
import re
from collections import defaultdict
from http import HTTPStatus
from typing import Any

import msgspec

from tailcut_domain.registry import Registry
from tailcut_projections.game import Game
from tailcut_service.api import v1
from tailcut_service.api.http import problems
from tailcut_service.api.http.context import KEY_PATTERN
from tailcut_service.api.http.operation import Operation
from tailcut_service.api.http.queries import OptionsQuery, parameters_of
from tailcut_service.api.http.streams import LAST_EVENT_ID_PATTERN
from tailcut_service.api.openapi.examples import examples
from tailcut_service.api.openapi.schemas import Schema, Schemas, ref
from tailcut_service.api.openapi.webhooks import webhooks
from tailcut_service.api.v1.game_updates import IF_MATCH_PATTERN
from tailcut_service.api.v1.rulesets import option_schemas
from tailcut_service.api.v1.stream import stream_game

_INTRODUCTION = """\
Play, watch, replay and audit card games.

A client needs no rules: register, create a game, read it with `?wait=`, and post any entry of
`legal_actions` until `outcome` is set. `/llms.txt` goes through that with curl.

- Reads work without a token, as a spectator. A bad token gets a 401 on any route.
- `/v1` only grows: ignore fields, event types and rulesets that you do not know.
- An unknown field, option or query parameter in a request is refused by name.
- An app signs a player in by OAuth 2 with PKCE: see `/.well-known/oauth-authorization-server`.
- Every error is `application/problem+json` with a stable `code`.
"""
_TAGS = {
    "Players": "Profiles, and what is waiting for me.",
    "Devices": "Several tokens for one player, and getting an account back.",
    "Webhooks": "Having my notices posted to a URL.",
    "Games": "Setting up a table and playing at it.",
    "Tournaments": "Rounds of games among entrants, with pairings and standings.",
    "History": "A game's records: live, replayed, exported and audited.",
    "Transparency": "What the server signs, so that a third party can hold it to its word.",
    "Rulings": "What the operator has decided about players, games and tags.",
    "Statistics": "Figures over finished public games that are not practice.",
}
_HEADERS = {
    "Idempotency-Key": (
        "Any text of my choice. A repeat gets the first success's reply, from any server and at "
        "any later time; in matchmaking, for 30 days. The same key with another request is a 422.",
        KEY_PATTERN,
    ),
    "If-Match": ("The version that I saw. If the game has moved on: 412.", IF_MATCH_PATTERN),
    "If-None-Match": ("The `ETag` of an earlier reply. If it would be the same: 304.", ".*"),
    "Last-Event-ID": ("The id of the last message that arrived.", LAST_EVENT_ID_PATTERN),
    "Prefer": (
        "`receipt` adds a signed `receipt` to the reply. Without it, `return=minimal` makes the "
        "reply to a change of a game a 204, which has only the `ETag`.",
        ".*",
    ),
    "Registration-Key": ("Needed only where the operator has closed registration.", ".*"),
}
_EVERYWHERE = ("invalid_request", "unauthenticated", "rate_limited", "internal", "unavailable")


def render(registry: Registry) -> bytes:
    return msgspec.json.format(msgspec.json.encode(_document(registry)), indent=2) + b"\n"


def _document(registry: Registry) -> Schema:
    schemas = Schemas(registry)
    paths: dict[str, Schema] = defaultdict(dict)
    for route in v1.ROUTES:
        declared: Operation = route.opt["operation"]
        described = _operation(declared, schemas)
        if issubclass(declared.query, OptionsQuery):
            described["parameters"] += _option_parameters(registry)
        paths[v1.PREFIX + _template(declared.path)][declared.method.lower()] = described
    sent = webhooks(schemas)
    components = schemas.components()
    for ruleset in registry:
        for kind, value in examples(ruleset).items():
            name = schemas.name_of(kind)
            components[name].setdefault("examples", [msgspec.to_builtins(value)])
    return {
        "openapi": "3.1.0",
        "info": {"title": "Tailcut", "version": "1", "description": _INTRODUCTION},
        "servers": [{"url": "/"}],
        "tags": [{"name": name, "description": text} for name, text in _TAGS.items()],
        "paths": paths,
        "webhooks": sent,
        "components": {
            "schemas": components,
            "securitySchemes": {"token": {"type": "http", "scheme": "bearer"}},
        },
    }


def _template(path: str) -> str:
    return re.sub(r"{\w+_id:str}", "{id}", path).replace(":path}", "}").replace(":str}", "}")


def _operation(declared: Operation, schemas: Schemas) -> Schema:
    summary, _, description = inspect.cleandoc(declared.docstring).partition("\n\n")
    described: Schema = {
        "operationId": declared.name,
        "summary": summary.removesuffix("."),
        "description": description or summary,
        "tags": [declared.tag],
        "security": [{"token": []}] if declared.needs_token else [{}, {"token": []}],
        "parameters": _parameters(declared, schemas),
    }
    if declared.body is not None:
        optional = not declared.body.__struct_config__.tag_field and not any(
            field.required for field in msgspec.structs.fields(declared.body)
        )
        content = {"application/json": {"schema": schemas.of(declared.body)}}
        described["requestBody"] = {"required": not optional, "content": content}
    return described | {"responses": _successes(declared, schemas) | _refusals(declared, schemas)}


def _parameters(declared: Operation, schemas: Schemas) -> list[Schema]:
    parameters = []
    schema: Schema
    for name in re.findall(r"{(\w+):path}", declared.path):
        schema = {"type": "string", "minLength": 1, "description": "The rest of the path."}
        parameters.append(_parameter(name, "path", schema, required=True))
    for owner in re.findall(r"{(\w+)_id", declared.path):
        about = f"The {owner}'s id{', or `me`' if owner == 'player' else ''}."
        schema = {"type": "string", "minLength": 1, "description": about}
        parameters.append(_parameter("id", "path", schema, required=True))
    if "{name:str}" in declared.path:
        schema = ref("RulesetName") | {"description": "The ruleset's name."}
        parameters.append(_parameter("name", "path", schema, required=True))
    for field in parameters_of(declared.query):
        schema = schemas.of(field.type)
        if {"type": "null"} in schema.get("anyOf", ()):  # Left out, never spelled null.
            schema = schema.pop("anyOf")[0] | schema
        if not field.required and field.default is not None:
            schema["default"] = field.default
        parameters.append(_parameter(field.name, "query", schema, required=field.required))
    for name in (*declared.headers, *["If-None-Match"] * declared.is_tagged):
        description, pattern = _HEADERS[name]
        schema = {"type": "string", "pattern": pattern, "description": description}
        parameters.append(_parameter(name, "header", schema, required=False))
    return parameters


def _option_parameters(registry: Registry) -> list[Schema]:
    """Return a parameter for each name of an option. Its default depends on the table."""
    by_name = {
        name: {key: value for key, value in schema.items() if key not in ("default", "title")}
        | {"description": f"For {ruleset.title}. {schema.get('description', '')}".strip()}
        for ruleset in registry
        for name, schema in option_schemas(ruleset.options_type).items()
    }
    return [_parameter(name, "query", it, required=False) for name, it in by_name.items()]


def _parameter(name: str, place: str, schema: Schema, *, required: bool) -> Schema:
    description = schema.pop("description", f"Only those with this {name}.")
    return {
        "name": name,
        "in": place,
        "required": required,
        "description": description,
        "schema": schema,
    }


def _successes(declared: Operation, schemas: Schemas) -> Schema:
    content: Schema = {}
    if declared.reply is not None:
        content["application/json"] = {"schema": schemas.of(declared.reply)}
    for media_type, description in declared.other_media.items():
        content[media_type] = {"schema": {"type": "string", "description": description}}
    reply: Schema = {"description": HTTPStatus(declared.status).phrase}
    if content:
        reply["content"] = content
    if declared.reply is Game:
        reply["headers"] = {"ETag": _header("For `If-Match` and `If-None-Match`.", "string")}
    if declared.status == 201 and declared.reply is Game:
        reply["links"] = _links_to_a_game()
    replies = {str(declared.status): reply}
    if declared.is_tagged:
        replies["304"] = {"description": "Nothing has changed since the `If-None-Match` was given."}
    if declared is stream_game.opt["operation"]:
        replies["204"] = {"description": "The game has ended, and there is nothing more to send."}
    if "If-Match" in declared.headers:
        minimal = "Done, and the request had `Prefer: return=minimal`."
        replies["204"] = {"description": minimal, "headers": reply["headers"]}
    return replies


def _links_to_a_game() -> Schema:
    every: list[Operation] = [route.opt["operation"] for route in v1.ROUTES]
    return {
        target.name: {"operationId": target.name, "parameters": {"id": "$response.body#/id"}}
        for target in every
        if target.path.startswith("/games/{")
    }


def _refusals(declared: Operation, schemas: Schemas) -> Schema:
    takes_body = declared.method in ("POST", "PATCH")
    possible = {*_EVERYWHERE, *declared.refusals, *(["too_large"] if takes_body else [])}
    possible |= set() if declared.while_suspended else {"suspended"}
    replies: dict[str, Any] = {}
    for status, codes in problems.CODES.items():
        if named := [f"`{code}`" for code in codes if code in possible]:
            replies[str(status)] = {
                "description": ", ".join(named),
                "content": {problems.MEDIA_TYPE: {"schema": schemas.of(problems.Problem)}},
            }
    for status in (429, 503):
        replies[str(status)]["headers"] = {"Retry-After": _header("Seconds to wait.", "integer")}
    return replies


def _header(description: str, kind: str) -> Schema:
    return {"description": description, "required": True, "schema": {"type": kind}}
