"""Everything that an entrant or the host does to a tournament."""

from functools import partial
from typing import Annotated

from litestar.di import NamedDependency
from litestar.params import FromPath
from msgspec import Meta, Struct

from tailcut_domain.refusal import invalid
from tailcut_domain.table.events import AnyId
from tailcut_domain.table.state import is_bot
from tailcut_projections.tournaments.overview import Tournament
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.v1.tournament_requests import ONE, Requests
from tailcut_service.games.inviter import Inviter
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.names import NAME_PATTERN, is_name, trimmed
from tailcut_service.tournaments.rules import Act

_LONGEST_REASON = 200
_ANY_ACT = ("not_found", "tournament_over", "idempotency_key_reused")
_OF_THE_HOST = (*_ANY_ACT, "not_host")
_act = partial(operation, "POST", tag="Tournaments", needs_token=True, headers=("Idempotency-Key",))

EntrantId = Annotated[AnyId, Meta(description="An entrant's id, or `me`.")]
FixtureId = Annotated[AnyId, Meta(description="The id of one of the tournament's games.")]


class Entering(Struct, forbid_unknown_fields=True):
    """A player's request to enter a tournament."""

    partner: (
        Annotated[AnyId, Meta(description="If partners are fixed: mine, who must join too.")] | None
    ) = None
    standby: Annotated[
        bool, Meta(description="True only offers to be a substitute, which is allowed in play too.")
    ] = False


class Removal(Struct, forbid_unknown_fields=True):
    """The host's request to remove an entrant from a tournament."""

    player: EntrantId


class Substitution(Struct, forbid_unknown_fields=True):
    """Whose place goes to whom."""

    player: EntrantId
    substitute: Annotated[AnyId, Meta(description="A player on standby, or `me`.")]


class TableStart(Struct, forbid_unknown_fields=True):
    """The host's request to start a waiting table of a tournament now."""

    game: FixtureId


class Voiding(Struct, forbid_unknown_fields=True):
    """Which game is struck out, and why."""

    game: FixtureId
    reason: Annotated[
        str,
        Meta(
            description="It is shown and kept for ever, so name no person in it.",
            examples=["The power failed."],
            extra_json_schema={
                "minLength": 1,
                "maxLength": _LONGEST_REASON,
                "pattern": NAME_PATTERN,
            },
        ),
    ]
    replay: Annotated[bool, Meta(description="True sets the table again, for a new game.")] = False

    def __post_init__(self) -> None:
        if not (is_name(self.reason, _LONGEST_REASON) and trimmed(self.reason)):
            raise invalid(f"A reason is 1 to {_LONGEST_REASON} printable characters.")


@_act(
    f"{ONE}/join",
    stores=100,
    refusals=(*_ANY_ACT, "not_admitted", "tournament_started", "tournament_full", "too_many_joins"),
)
async def join_tournament(
    request: RequestContext,
    tournament_id: FromPath[str],
    body: Entering,
    tournaments: Requests,
    inviter: NamedDependency[Inviter],
    readers: NamedDependency[Readers],
) -> Tournament:
    """Enter a tournament, and so agree to an invitation in each round.

    Joining again changes my choice of partner, and otherwise nothing.
    """
    me, partner = request.player.id, body.partner and request.meaning(body.partner)
    if partner:
        names = await readers.small.run(lambda store: store.players.names([partner]))
        if is_bot(partner) or not names.get(partner):
            raise invalid(f"The partner {partner!r} is not a player's id.")
    apart = await inviter.kept_apart_from(me)

    def decide(act: Act) -> None:
        act.enter(me, partner, body.standby, act.contest.host in apart)

    return await tournaments.apply(request, tournament_id, ("join", body), decide)


@_act(f"{ONE}/leave", refusals=(*_ANY_ACT, "not_entered"))
async def leave_tournament(
    request: RequestContext, tournament_id: FromPath[str], tournaments: Requests
) -> Tournament:
    """Withdraw from a tournament.

    After the start this is for good, and my results stay. A game at which I have sat down goes on
    until I leave that too.
    """
    me = request.player.id
    return await tournaments.apply(request, tournament_id, ("leave",), lambda it: it.withdraw(me))


@_act(f"{ONE}/start", refusals=(*_OF_THE_HOST, "too_few_entrants", "round_in_play"))
async def start_tournament(
    request: RequestContext, tournament_id: FromPath[str], tournaments: Requests
) -> Tournament:
    """Start a tournament's first round, which closes its entries, or its next round.

    Only the tournament's host may do this.
    """
    return await tournaments.apply(request, tournament_id, ("start",), tournaments.organiser.start)


@_act(f"{ONE}/cancel", refusals=_OF_THE_HOST)
async def cancel_tournament(
    request: RequestContext, tournament_id: FromPath[str], tournaments: Requests
) -> Tournament:
    """Call off a tournament that you host.

    Its waiting tables are called off too. Games in play go on, but no longer count in it.
    """
    return await tournaments.apply(request, tournament_id, ("cancel",), Act.cancel)


@_act(f"{ONE}/remove", refusals=(*_OF_THE_HOST, "not_entered"))
async def remove_entrant(
    request: RequestContext, tournament_id: FromPath[str], body: Removal, tournaments: Requests
) -> Tournament:
    """Remove an entrant from a tournament that you host.

    The removed player cannot enter that tournament again.
    """
    player, asked = request.meaning(body.player), ("remove", body)
    return await tournaments.apply(request, tournament_id, asked, lambda it: it.remove(player))


@_act(f"{ONE}/substitute", refusals=(*_OF_THE_HOST, "tournament_not_started", "not_replaceable"))
async def substitute_entrant(
    request: RequestContext, tournament_id: FromPath[str], body: Substitution, tournaments: Requests
) -> Tournament:
    """Give an entrant's place to a player on standby, in a tournament that you host.

    The substitute gets this round's seat too, unless the entrant has sat down in it. Each keeps
    their own results.
    """

    def decide(act: Act) -> None:
        act.substitute(request.meaning(body.player), request.meaning(body.substitute))

    return await tournaments.apply(request, tournament_id, ("substitute", body), decide)


@_act(f"{ONE}/start-table", refusals=(*_OF_THE_HOST, "tournament_not_started", "game_over"))
async def start_tournament_table(
    request: RequestContext, tournament_id: FromPath[str], body: TableStart, tournaments: Requests
) -> Tournament:
    """Start a waiting game now, in a tournament that you host.

    Bots take the seats of the entrants who have not checked in.
    """
    game, asked = body.game, ("start-table", body)
    return await tournaments.apply(request, tournament_id, asked, lambda it: it.start_table(game))


@_act(f"{ONE}/void", stores=100, refusals=(*_OF_THE_HOST, "not_voidable"))
async def void_tournament_game(
    request: RequestContext, tournament_id: FromPath[str], body: Voiding, tournaments: Requests
) -> Tournament:
    """Strike a game out of the standings of a tournament that you host, with or without a replay.

    No rating or statistic changes. A table that is still waiting is called off. A game in play
    goes on, but the round no longer waits for it.
    """
    replay = tournaments.organiser.replay_id(body.game) if body.replay else None

    def decide(act: Act) -> None:
        act.void(body.game, trimmed(body.reason), replay)

    return await tournaments.apply(request, tournament_id, ("void", body), decide)


ROUTES = [
    join_tournament,
    leave_tournament,
    start_tournament,
    cancel_tournament,
    remove_entrant,
    substitute_entrant,
    start_tournament_table,
    void_tournament_game,
]
