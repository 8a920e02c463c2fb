"""Everything that changes a game."""

from collections.abc import Sequence
from contextlib import ExitStack
from functools import partial
from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct

from tailcut_domain.messages import Action, Event
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import reserves
from tailcut_domain.table.events import AnyId
from tailcut_domain.table.state import Table
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import Query, Wait
from tailcut_service.api.http.replies import EncodedGame
from tailcut_service.api.v1.actions import read_action
from tailcut_service.api.v1.game_updates import GameUpdates
from tailcut_service.games.inviter import Inviter, require_no_block

_ANY_CHANGE = ("not_found", "game_over", "idempotency_key_reused", "stale_version", "game_damaged")
_change = partial(
    operation,
    "POST",
    tag="Games",
    needs_token=True,
    headers=("Idempotency-Key", "If-Match", "Prefer"),
)


class MoveQuery(Query, kw_only=True):
    wait: Wait = 0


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


class Reservation(Struct, forbid_unknown_fields=True):
    """Whom a seat is to be kept for."""

    seat: Annotated[int, Meta(ge=0, examples=[1])]
    player: Annotated[AnyId | None, Meta(description="Null opens the seat to anybody.")]


@_change(
    "/games/{game_id:str}/join",
    refusals=(*_ANY_CHANGE, "game_started", "seat_taken", "already_seated", "too_many_joins"),
)
async def join_game(
    request: RequestContext,
    game_id: FromPath[str],
    body: Joining,
    updates: NamedDependency[GameUpdates],
    inviter: NamedDependency[Inviter],
) -> EncodedGame:
    """Take a seat, or take my seat back from a bot.

    The game starts when its last seat is filled. If it has started with a bot in the seat that was
    reserved for me, I take over from that bot.
    """
    apart = await inviter.kept_apart_from(me := request.player.id)

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        events = seating.join(table, me, body.seat, body.entropy)
        if table.status == "waiting":
            require_no_block(table, apart if table.notes.matchmade else ())
            seating.ration_joins(table, me)
        return events

    return await updates.apply(request, game_id, ("join", body), decide)


@_change(
    "/games/{game_id:str}/decline",
    refusals=(*_ANY_CHANGE, "not_invited", "already_seated"),
)
async def decline_game(
    request: RequestContext, game_id: FromPath[str], updates: NamedDependency[GameUpdates]
) -> EncodedGame:
    """Give up the seat that is reserved for me.

    Before the start anybody may then take it, unless the game is a tournament's or was created
    with `declined_seats` as `closed`.
    """
    return await updates.apply(
        request, game_id, ("decline",), lambda table, _: seating.decline(table, request.player.id)
    )


@_change(
    "/games/{game_id:str}/reserve",
    refusals=(
        *_ANY_CHANGE,
        "not_creator",
        "not_invitable",
        "seat_taken",
        "already_seated",
        "too_many_joins",
    ),
)
async def reserve_seat(
    request: RequestContext,
    game_id: FromPath[str],
    body: Reservation,
    updates: NamedDependency[GameUpdates],
    inviter: NamedDependency[Inviter],
) -> EncodedGame:
    """Keep a seat for a substitute, in a game that you created.

    The seat must be empty, or in play be held by a bot for a player who has not come.
    """
    me, guest = request.player.id, body.player and request.meaning(body.player)
    if guest and not reserves(guest):
        raise invalid("Give player a person's id, or null to open the seat.")
    refused: list[Refusal] = []

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        seating.require_own_table(table)
        if events := seating.reserve(table, me, body.seat, guest):
            for refusal in refused:  # Only now, so that a repeat gets its first answer.
                raise refusal
        return events

    with ExitStack() as until_stored:
        try:
            await inviter.invite(me, [guest] if guest else [], until_stored)
        except Refusal as refusal:
            refused.append(refusal)
        return await updates.apply(request, game_id, ("reserve", body), decide)


@_change("/games/{game_id:str}/start", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def start_game(
    request: RequestContext, game_id: FromPath[str], updates: NamedDependency[GameUpdates]
) -> EncodedGame:
    """Start a game that you created, with bots in its free and reserved seats."""

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        seating.require_own_table(table)
        return seating.start(table, request.player.id)

    return await updates.apply(request, game_id, ("start",), decide)


@_change("/games/{game_id:str}/cancel", refusals=(*_ANY_CHANGE, "not_creator", "game_started"))
async def cancel_game(
    request: RequestContext,
    game_id: FromPath[str],
    updates: NamedDependency[GameUpdates],
) -> EncodedGame:
    """Call off a game that you created, while it is still waiting for players."""

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        seating.require_own_table(table)
        return seating.cancel(table, request.player.id, seed)

    return await updates.apply(request, game_id, ("cancel",), decide)


@_change("/games/{game_id:str}/leave", refusals=(*_ANY_CHANGE, "not_seated"))
async def leave_game(
    request: RequestContext, game_id: FromPath[str], updates: NamedDependency[GameUpdates]
) -> EncodedGame:
    """Leave a game.

    While it waits, this frees the seat. In play, it hands the seat to a bot for good; I keep the
    seat's view and its result.
    """
    return await updates.apply(
        request,
        game_id,
        ("leave",),
        lambda table, seed: seating.leave_or_close(table, request.player.id, seed),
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
    request: RequestContext,
    game_id: FromPath[str],
    query: MoveQuery,
    updates: NamedDependency[GameUpdates],
) -> EncodedGame:
    """Make a move.

    Any entry of `legal_actions` or `anytime_actions` can be posted unchanged. Of several faults,
    the first on this list is reported: a bad token, a malformed body, an unknown game, a reused
    key, no seat, a stale `If-Match`, a game not in play, the wrong turn, a broken rule.

    `wait` holds the reply until it is my turn again or the game is over. The move stands however
    the wait ends. Send an `Idempotency-Key`: a repeat then makes no second move, and waits anew.
    """
    me, readings = request.player.id, read_action(await request.json_text(), updates.rulesets)

    def decide(table: Table, seed: bytes) -> Sequence[Event]:
        action = next((it for it in readings if type(it) in table.ruleset.actions), readings[0])
        return play.act(table, seating.require_seated(table, me), action, seed)

    return await updates.apply(
        request, game_id, ("act", readings[0]), decide, needs_seat=True, wait=query.wait
    )


ROUTES = [join_game, decline_game, reserve_seat, start_game, cancel_game, leave_game, take_action]
