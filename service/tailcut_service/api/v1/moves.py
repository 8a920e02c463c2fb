"""Everything that changes a game. Each answers only once its events are durably stored."""

import re
from collections.abc import Callable, Sequence
from functools import partial
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.messages import Action, Event
from tailcut_domain.refusal import invalid
from tailcut_domain.table import play, seating
from tailcut_domain.table.state import Table
from tailcut_projections.game import Game
from tailcut_service.api.call import Call
from tailcut_service.api.operation import operation
from tailcut_service.api.problems import Stale
from tailcut_service.api.v1.actions import read_action
from tailcut_service.api.v1.viewing import shown

IF_MATCH_PATTERN = r'^([0-9]{1,10}|(W/)?"[0-9]{1,10}"|\*)$'
_is_version_tag = re.compile(IF_MATCH_PATTERN).fullmatch

_ANY_CHANGE = ("not_found", "game_over", "idempotency_key_reused")
_change = partial(operation, "POST", tag="Games", needs_token=True, headers=("Idempotency-Key",))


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


async def _apply(
    call: Call, request: tuple[object, ...], decide: Callable[[Table, bytes], Sequence[Event]]
) -> Game:
    table = await call.service.games.change(
        call.path_id,
        lambda draft: draft.append(decide(draft.table, draft.seed)),
        call.retry("game", *request),
    )
    return await shown(call, table)


@_change(
    "/v1/games/{id}/join", refusals=(*_ANY_CHANGE, "game_started", "seat_taken", "already_seated")
)
async def join_game(call: Call, body: Joining) -> Game:
    """Take a seat, or take my seat back from a bot.

    The game starts when its last seat is filled.
    """
    me = call.player.id
    return await _apply(
        call, ("join", body), lambda table, _: seating.join(table, me, body.seat, body.entropy)
    )


@_change("/v1/games/{id}/start", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def start_game(call: Call) -> Game:
    """As the creator, fill the free and reserved seats with bots."""
    return await _apply(call, ("start",), lambda table, _: seating.start(table, call.player.id))


@_change("/v1/games/{id}/cancel", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def cancel_game(call: Call) -> Game:
    """As the creator, call off a game that is still waiting."""
    me = call.player.id
    return await _apply(call, ("cancel",), lambda table, seed: seating.cancel(table, me, seed))


@_change("/v1/games/{id}/leave", refusals=(*_ANY_CHANGE, "not_seated"))
async def leave_game(call: Call) -> Game:
    """Leave a game.

    While it waits, this frees the seat. In play, it hands the seat to a bot for good; I keep the
    seat's view and its result.
    """
    return await _apply(call, ("leave",), lambda table, _: seating.leave(table, call.player.id))


@_change(
    "/v1/games/{id}/actions",
    headers=("Idempotency-Key", "If-Match"),
    raw_body=Action,
    refusals=(
        *_ANY_CHANGE,
        "not_seated",
        "stale_version",
        "game_not_started",
        "not_your_turn",
        "illegal_action",
    ),
)
async def take_action(call: Call) -> Game:
    """Make a move.

    Any entry of `legal_actions` or `anytime_actions` can be posted unchanged. Of several faults,
    the first on this list is reported: a bad token, a malformed body, an unknown game, a reused
    key, no seat, a stale `If-Match`, a game not in play, the wrong turn, a broken rule.
    """
    readings = read_action(await call.body(), call.service.store.registry)
    expected = _expected_version(call.header("if-match"))

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        seat = seating.require_seated(table, call.player.id)
        if expected not in (None, table.version):
            raise Stale(table.version)
        action = next((it for it in readings if type(it) in table.ruleset.actions), readings[0])
        return play.act(table, seat, action, seed)

    return await _apply(call, ("act", readings[0]), decide)


def _expected_version(if_match: str | None) -> int | None:
    if if_match is None or if_match == "*":
        return None
    if not _is_version_tag(if_match):
        raise invalid('If-Match takes the version that you saw, as "17", W/"17" or 17.')
    return int(if_match.strip('W/"'))


ROUTES = [join_game, start_game, cancel_game, leave_game, take_action]
