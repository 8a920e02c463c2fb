"""A tournament's events, and the state that they fold into. The events hold no player's name."""

from dataclasses import dataclass
from typing import Any, ClassVar

import msgspec

from tailcut_domain.pairing.rounds import Pairing, without
from tailcut_projections.tournaments.history import TournamentTerms
from tailcut_projections.tournaments.overview import TournamentStatus
from tailcut_projections.tournaments.standings import SeatResult
from tailcut_service.store.recorder import Aggregate

STREAM_PREFIX = "tournament/"


@dataclass
class Fixture:
    """A game that the tournament has called for."""

    game: str
    round: int
    table: int
    drawn: list[str | None]
    """The players with whom the game is created, by seat. None is a bot's seat."""
    guests: list[str | None]
    """The players for whom the seats are meant now, after any substitutions."""
    replays: int = 0
    """The number of void games at this table before this one."""
    is_set: bool = False
    """Whether the game is known to exist."""
    results: list[SeatResult] | None = None
    """The seats' results: None until the game has ended, and empty if it was called off."""
    void_reason: str | None = None
    is_replayed: bool = False

    @property
    def is_awaited(self) -> bool:
        return self.results is None and self.void_reason is None


class Contest(Aggregate):
    """The event-sourced state of a tournament: its terms, entrants, rounds and results.

    This aggregate only applies events. `Act`, in rules.py, decides which events may be added.
    """

    TOPIC = "Tournament"

    class Event(Aggregate.Event):
        TOPIC: ClassVar[str] = "TournamentEvent"
        by: str | None
        key: str | None
        """The digest of any Idempotency-Key. `request` is the digest of what came with the key."""
        request: str | None

        def mutate(self, aggregate: Any) -> Any:
            contest: Any = super().mutate(aggregate)
            contest.requests[self.key] = self.request
            return contest

    class Created(Event, Aggregate.Created):
        TOPIC = "TournamentCreated"
        name: str
        terms: dict[str, Any]
        secret_seed: str

    class Entered(Event):
        TOPIC = "TournamentEntered"
        player: str
        partner: str | None
        standby: bool

        def apply(self, contest: "Contest") -> None:
            contest.entrants[self.player] = "standby" if self.standby else "entered"
            contest.wishes[self.player] = self.partner
            contest.joins.append(self.player)

    class Withdrawn(Event):
        TOPIC = "TournamentWithdrawn"
        player: str

        def apply(self, contest: "Contest") -> None:
            if contest.entry_of(self.player):
                contest.entrants[self.player] = "withdrawn"
            else:
                del contest.entrants[self.player]

    class Removed(Event):
        TOPIC = "TournamentRemoved"
        player: str

        def apply(self, contest: "Contest") -> None:
            contest.barred.add(self.player)
            if contest.entry_of(self.player):
                contest.entrants[self.player] = "removed"
            else:
                del contest.entrants[self.player]

    class Substituted(Event):
        TOPIC = "TournamentSubstituted"
        player: str
        substitute: str

        def apply(self, contest: "Contest") -> None:
            contest.entrants |= {self.player: "replaced", self.substitute: "entered"}
            places: list[list[Any]] = [it.guests for it in contest.awaited]
            for players in (*contest.entries, *places):
                if self.player in players:
                    players[players.index(self.player)] = self.substitute

    class Started(Event):
        TOPIC = "TournamentStarted"
        seed: str
        entries: list[list[str]]

        def apply(self, contest: "Contest") -> None:
            contest.status, contest.entries = "playing", [list(it) for it in self.entries]
            contest.entrants = dict.fromkeys(contest.entrants, "standby")
            contest.entrants |= {player: "entered" for entry in self.entries for player in entry}

    class RoundPaired(Event):
        TOPIC = "TournamentRoundPaired"
        round: int
        tables: list[list[str | None]]
        games: list[str]
        byes: list[str]

        def apply(self, contest: "Contest") -> None:
            contest.pairings.append(Pairing(self.tables, self.byes))
            for table, (game, players) in enumerate(zip(self.games, self.tables, strict=True), 1):
                contest.fixtures[game] = Fixture(game, self.round, table, players, list(players))

    class TablesSet(Event):
        TOPIC = "TournamentTablesSet"
        round: int
        games: list[str]

        def apply(self, contest: "Contest") -> None:
            contest.round = max(contest.round, self.round)
            for game in self.games:
                contest.fixtures[game].is_set = True

    class TableStarted(Event):
        TOPIC = "TournamentTableStarted"
        game: str

        def apply(self, contest: "Contest") -> None:
            contest.started_early.add(self.game)

    class GameScored(Event):
        TOPIC = "TournamentGameScored"
        game: str
        results: list[dict[str, Any]]

        def apply(self, contest: "Contest") -> None:
            contest.fixtures[self.game].results = msgspec.convert(self.results, list[SeatResult])

    class GameVoided(Event):
        TOPIC = "TournamentGameVoided"
        game: str
        reason: str
        replay: str | None

        def apply(self, contest: "Contest") -> None:
            void = contest.fixtures[self.game]
            void.void_reason, void.is_replayed = self.reason, bool(self.replay)
            if self.replay:
                players = contest.players_for_replay(void)
                contest.fixtures[self.replay] = Fixture(
                    self.replay, void.round, void.table, players, list(players), void.replays + 1
                )
                contest.status = "playing"

    class Ended(Event):
        TOPIC = "TournamentEnded"
        reason: str

        def apply(self, contest: "Contest") -> None:
            contest.status = "ended"

    class Cancelled(Event):
        TOPIC = "TournamentCancelled"
        reason: str

        def apply(self, contest: "Contest") -> None:
            contest.status = "cancelled"

    def __init__(self, by: str, name: str, terms: dict[str, Any], secret_seed: str) -> None:
        self.host = by
        self.name = name
        self.terms = msgspec.convert(terms, TournamentTerms)
        self.seed = bytes.fromhex(secret_seed)
        self.requests: dict[str | None, str | None] = {}
        self.status: TournamentStatus = "open"
        self.entrants: dict[str, str] = {}
        """Each entrant's status, in the order of entering. One who had no place leaves no trace."""
        self.wishes: dict[str, str | None] = {}
        """The partner whom each player has asked for."""
        self.joins: list[str] = []
        self.barred: set[str] = set()
        self.entries: list[list[str]] = []
        """The places since the start, each with its present or last holders."""
        self.pairings: list[Pairing] = []
        self.round = 0
        """The latest round whose games exist."""
        self.fixtures: dict[str, Fixture] = {}
        self.started_early: set[str] = set()

    @property
    def public_id(self) -> str:
        return self.id.removeprefix(STREAM_PREFIX)

    @property
    def is_over(self) -> bool:
        return self.status in ("ended", "cancelled")

    @property
    def awaited(self) -> list[Fixture]:
        """The games whose results are still to come."""
        return [it for it in self.fixtures.values() if it.is_awaited]

    @property
    def field(self) -> list[list[str]]:
        """The entries that would be paired now."""
        gone = {player for player, status in self.entrants.items() if status != "entered"}
        return without(self.entries, gone)

    def having(self, *statuses: str) -> list[str]:
        """Return the entrants who have one of these statuses."""
        return [player for player, status in self.entrants.items() if status in statuses]

    def entry_of(self, player: str) -> list[str] | None:
        return next((entry for entry in self.entries if player in entry), None)

    def if_entered(self, player: str | None) -> str | None:
        return player if self.entrants.get(player or "") == "entered" else None

    def players_for_replay(self, void: Fixture) -> list[str | None]:
        """Return by seat who would play a game again. A bot plays for anybody who has gone."""
        players = [it.player for it in void.results] if void.results else void.guests
        return list(map(self.if_entered, players))


TOPICS = tuple(kind.TOPIC for kind in Contest.Event.__subclasses__())
"""The stored names of all a tournament's events."""
