"""Everything that changes a game."""

from collections.abc import Sequence
from functools import partial
from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct

from tailcut_domain.messages import Action, Event
from tailcut_domain.table import play, seating
from tailcut_domain.table.state import Table
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.actions import read_action
from tailcut_service.api.v1.changing import Changing

_ANY_CHANGE = ("not_found", "game_over", "idempotency_key_reused", "stale_version", "game_damaged")
_change = partial(
    operation, "POST", tag="Games", needs_token=True, headers=("Idempotency-Key", "If-Match")
)


class Joining(Struct, forbid_unknown_fields=True):
    """Where to sit, and what to add to the shuffle."""

    seat: (
        Annotated[
            int,
            Meta(ge=0, description="By default my reserved seat, or the first free.", examples=[1]),
        ]
        | None
    ) = None
    entropy: Annotated[
        str,
        Meta(
            pattern=seating.ENTROPY_PATTERN,
            description="Random text, chosen after reading `commitment`, that no deal can foresee.",
            examples=["k3Jx9_q"],
        ),
    ] = ""


@_change(
    "/games/{game_id:str}/join",
    refusals=(*_ANY_CHANGE, "game_started", "seat_taken", "already_seated"),
)
async def join_game(
    request: RequestContext,
    game_id: FromPath[str],
    body: Joining,
    changing: NamedDependency[Changing],
) -> EncodedGame:
    """Take a seat, or take my seat back from a bot.

    The game starts when its last seat is filled.
    """
    me = request.player.id
    return await changing.apply(
        request,
        game_id,
        ("join", body),
        lambda table, _: seating.join(table, me, body.seat, body.entropy),
    )


@_change("/games/{game_id:str}/start", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def start_game(
    request: RequestContext, game_id: FromPath[str], changing: NamedDependency[Changing]
) -> EncodedGame:
    """As the creator, fill the free and reserved seats with bots."""
    return await changing.apply(
        request, game_id, ("start",), lambda table, _: seating.start(table, request.player.id)
    )


@_change("/games/{game_id:str}/cancel", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def cancel_game(
    request: RequestContext, game_id: FromPath[str], changing: NamedDependency[Changing]
) -> EncodedGame:
    """As the creator, call off a game that is still waiting."""
    me = request.player.id
    return await changing.apply(
        request, game_id, ("cancel",), lambda table, seed: seating.cancel(table, me, seed)
    )


@_change("/games/{game_id:str}/leave", refusals=(*_ANY_CHANGE, "not_seated"))
async def leave_game(
    request: RequestContext, game_id: FromPath[str], changing: NamedDependency[Changing]
) -> EncodedGame:
    """Leave a game.

    While it waits, this frees the seat. In play, it hands the seat to a bot for good; I keep the
    seat's view and its result.
    """
    return await changing.apply(
        request,
        game_id,
        ("leave",),
        lambda table, _: seating.leave(table, request.player.id),
        needs_seat=True,
    )


@_change(
    "/games/{game_id:str}/actions",
    raw_body=Action,
    refusals=(
        *_ANY_CHANGE,
        "not_seated",
        "game_not_started",
        "not_your_turn",
        "illegal_action",
    ),
)
async def take_action(
    request: RequestContext, game_id: FromPath[str], changing: NamedDependency[Changing]
) -> EncodedGame:
    """Make a move.

    Any entry of `legal_actions` or `anytime_actions` can be posted unchanged. Of several faults,
    the first on this list is reported: a bad token, a malformed body, an unknown game, a reused
    key, no seat, a stale `If-Match`, a game not in play, the wrong turn, a broken rule.
    """
    me, readings = request.player.id, read_action(await request.json_text(), changing.rulesets)

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        action = next((it for it in readings if type(it) in table.ruleset.actions), readings[0])
        return play.act(table, seating.require_seated(table, me), action, seed)

    return await changing.apply(request, game_id, ("act", readings[0]), decide, needs_seat=True)


ROUTES = [join_game, start_game, cancel_game, leave_game, take_action]
