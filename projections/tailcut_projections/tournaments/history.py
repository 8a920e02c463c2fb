"""A tournament's terms and events as anybody may read them, and the check of its draw."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Literal

from msgspec import UNSET, Meta, Struct, UnsetType

from tailcut_domain.chance import commitment
from tailcut_domain.pairing.rounds import Draw, Pairing, sides_of, without
from tailcut_domain.registry import Registry
from tailcut_domain.table.events import OptionValues, PlayerId, Visibility
from tailcut_domain.table.records import Instant
from tailcut_projections.game import GameId
from tailcut_projections.tournaments.standings import SeatResult

Partners = Annotated[
    Literal["rotate", "fixed"],
    Meta(description="Whether partners change with each round, in a game of partnerships."),
]
RoundStart = Annotated[
    Literal["automatic", "host"],
    Meta(
        description="Whether a round begins once the one before is over, or by the host's `start`."
    ),
]
DrawCommitment = Annotated[str, Meta(description="The hex SHA-256 of the seed of the pairings.")]


class TournamentTerms(Struct, frozen=True, gc=False):
    """What a tournament's host has chosen. None of it ever changes."""

    ruleset: str
    rules_version: int
    options: OptionValues
    seats: Annotated[int, Meta(description="How many each table has.")]
    total_rounds: int
    turn_seconds: int
    check_in_seconds: int
    visibility: Visibility
    partners: Partners
    round_start: RoundStart
    starts_at: Annotated[Instant | None, Meta(description="Null if only the host starts it.")]

    def draw(self, seed: bytes, registry: Registry) -> Draw:
        ruleset = registry.find(self.ruleset, self.rules_version)
        sides = sides_of(ruleset, ruleset.settle_options(self.options, self.seats), self.seats)
        return Draw(seed, sides, self.total_rounds, self.partners == "fixed")


class TournamentEvent(Struct, frozen=True, gc=False):
    """Something that has happened in a tournament. Its type says which other fields it has."""

    version: Annotated[int, Meta(description="The event's place in the history, from 1.")]
    at: Instant
    type: Annotated[
        str,
        Meta(
            description="`Created`, `Entered`, `Withdrawn`, `Removed`, `Substituted`, `Started`, "
            "`RoundPaired`, `TablesSet`, `TableStarted`, `GameScored`, `GameVoided`, `Ended` or "
            "`Cancelled`. New types may appear.",
            examples=["Entered"],
        ),
    ]
    by: Annotated[PlayerId | None, Meta(description="Who asked for it. Null for the server.")]
    terms: TournamentTerms | UnsetType = UNSET
    commitment: DrawCommitment | UnsetType = UNSET
    seed: Annotated[str, Meta(description="With `Started`: 32 bytes in hex.")] | UnsetType = UNSET
    player: PlayerId | UnsetType = UNSET
    partner: PlayerId | UnsetType | None = UNSET
    standby: bool | UnsetType = UNSET
    substitute: PlayerId | UnsetType = UNSET
    entries: (
        Annotated[list[list[PlayerId]], Meta(description="Each a player, or fixed partners.")]
        | UnsetType
    ) = UNSET
    round: int | UnsetType = UNSET
    tables: (
        Annotated[list[list[PlayerId | None]], Meta(description="Each table's players, by seat.")]
        | UnsetType
    ) = UNSET
    games: list[GameId] | UnsetType = UNSET
    byes: list[PlayerId] | UnsetType = UNSET
    game: GameId | UnsetType = UNSET
    results: (
        Annotated[list[SeatResult], Meta(description="By seat. Empty if the game was called off.")]
        | UnsetType
    ) = UNSET
    replay: (
        Annotated[GameId | None, Meta(description="The game played in its place.")] | UnsetType
    ) = UNSET
    reason: (
        Annotated[str | None, Meta(description="Null if the operator has hidden it.")] | UnsetType
    ) = UNSET


def faults_of_draw(events: Sequence[TournamentEvent], registry: Registry) -> Iterator[str]:
    """Draw a tournament again from its whole history, and yield each way in which it differs."""
    terms, promised = (events[0].terms, events[0].commitment) if events else (None, None)
    if not terms:
        yield "The history does not begin with the tournament's terms."
        return
    draw: Draw | None = None
    wishes: dict[str, str | None] = {}
    on_standby: dict[str, bool] = {}
    entries: list[list[str]] = []
    gone: set[str] = set()
    past: list[Pairing] = []
    for event in events:
        match event:
            case TournamentEvent(type="Entered", player=str(player), standby=bool(standby)):
                wishes[player], on_standby[player] = event.partner or None, standby
            case TournamentEvent(type="Withdrawn" | "Removed", player=str(player)):
                wishes.pop(player, None)
                gone.add(player)
            case TournamentEvent(type="Substituted", player=str(player), substitute=str(new)):
                entries = [[new if it == player else it for it in entry] for entry in entries]
                gone.discard(new)
            case TournamentEvent(type="Started", seed=str(seed)):
                draw, gone = terms.draw(bytes.fromhex(seed), registry), set()
                entries = draw.entries({it: wishes[it] for it in wishes if not on_standby[it]})
                if commitment(draw.seed) != promised:
                    yield "The seed is not the one that was committed to."
                if entries != event.entries:
                    yield "The entries at the start are not those that follow from the seed."
            case TournamentEvent(type="RoundPaired", tables=list(tables), byes=list(byes)):
                field = without(entries, gone)
                can_pair = draw and len(field) >= draw.entries_per_table and len(past) < draw.rounds
                if not (draw and can_pair and draw.next_round(field, past) == (tables, byes)):
                    yield f"Round {len(past) + 1} is not paired as the seed says."
                past.append(Pairing(tables, byes))
