"""What may be done to a tournament, by whom and when. Nothing here reads a clock or a database."""

from collections.abc import Collection, Sequence
from datetime import datetime
from typing import NamedTuple

import msgspec

from tailcut_domain.pairing.rounds import Draw, Pairing
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.records import Instant, instant, later
from tailcut_projections.tournaments.standings import SeatResult
from tailcut_service.store.rows import IdempotencyKey
from tailcut_service.tournaments.aggregate import Contest, Fixture

MOST_ENTRANTS = 256
IDLE_SECONDS = 30 * 86_400
"""How long a tournament waits for its host to start it, or to start a round."""

_MOST_ON_STANDBY = 32
_MOST_JOINS, _MOST_JOINS_EACH = 2_000, 8
_MOST_REPLAYS = 3


def awaits_round(contest: Contest) -> bool:
    """Tell whether the tournament is in play with no game under way."""
    return contest.status == "playing" and not contest.awaited


def awaits_host(contest: Contest) -> bool:
    """Tell whether a round after the first is ready for the host to start."""
    return awaits_round(contest) and bool(contest.pairings) and contest.terms.round_start == "host"


def due_at(contest: Contest) -> Instant | None:
    """Return when the server must next act though nothing has happened, or None for never."""
    changed = instant(contest.modified_on)
    if contest.status == "open":
        return contest.terms.starts_at or later(instant(contest.created_on), IDLE_SECONDS)
    if awaits_host(contest):
        return later(changed, IDLE_SECONDS)
    return changed if awaits_round(contest) else None


class Act(NamedTuple):
    """A request to change a tournament, made at a given time by a player or by the server.

    Each method checks the rules for one kind of change. It adds that change's events to `contest`,
    or raises a Refusal.
    """

    contest: Contest
    draw: Draw
    now: Instant
    by: str | None = None
    """The player who asks, or None for the server."""
    key: IdempotencyKey | None = None

    def enter(self, player: str, partner: str | None, standby: bool, is_blocked: bool) -> None:
        contest = self.contest
        self._require_unfinished()
        if is_blocked or player in contest.barred:
            raise Refusal("not_admitted", "You cannot enter this host's tournament.")
        if partner and (standby or not self.draw.fixed_partners):
            raise invalid("Name a partner only to enter a tournament whose partners are fixed.")
        if partner == player:
            raise invalid("You cannot be your own partner.")
        status, wanted = contest.entrants.get(player), "standby" if standby else "entered"
        if status == wanted and (contest.status != "open" or contest.wishes[player] == partner):
            return
        if contest.status != "open" and status not in (None, "standby"):
            raise Refusal("tournament_started", "You have had a place, and cannot get another.")
        if contest.status != "open" and not standby:
            detail = 'Entries have closed. Send {"standby": true} to offer to be a substitute.'
            raise Refusal("tournament_started", detail)
        most = _MOST_ON_STANDBY if standby else MOST_ENTRANTS
        if status != wanted and len(contest.having(wanted)) >= most:
            detail = f"This tournament has {most} {'on standby' if standby else 'entrants'}."
            raise Refusal("tournament_full", detail)
        if len(contest.joins) >= _MOST_JOINS or contest.joins.count(player) >= _MOST_JOINS_EACH:
            raise Refusal("too_many_joins", "The entries here have changed too often.")
        self._add(Contest.Entered, player=player, partner=partner, standby=standby)

    def withdraw(self, player: str) -> None:
        self._require_unfinished()
        if self.contest.entrants.get(player) not in ("entered", "standby"):
            raise Refusal("not_entered", "You are not in this tournament.")
        self._add(Contest.Withdrawn, player=player)

    def remove(self, player: str) -> None:
        self._require_host()
        self._require_unfinished()
        if self.contest.entrants.get(player) not in ("entered", "standby"):
            raise Refusal("not_entered", f"{player} is not in this tournament.")
        self._add(Contest.Removed, player=player)

    def substitute(self, player: str, substitute: str) -> None:
        self._require_host()
        self._require_in_play()
        if not self.contest.entry_of(player):
            raise Refusal("not_replaceable", f"{player} has no place in this tournament.")
        if self.contest.entrants.get(substitute) != "standby":
            detail = f'{substitute} must first join with {{"standby": true}}, and so agree to play.'
            raise Refusal("not_replaceable", detail)
        self._add(Contest.Substituted, player=player, substitute=substitute)

    def start(self) -> None:
        """Handle the host's request to start a round of the tournament.

        Before the first round, this closes the entries. Later it only refuses if the last round's
        games are still being played. The caller then pairs the new round.
        """
        self._require_host()
        self._require_unfinished()
        if self.contest.status == "open" and not self._close_entries():
            entered, seats = len(self.contest.having("entered")), self.contest.terms.seats
            detail = f"A table needs {seats} entrants, and there are {entered}."
            raise Refusal("too_few_entrants", detail)
        if games := len(self.contest.awaited):
            detail = f"The round is still waiting for {games} of its games. Wait, or void them."
            raise Refusal("round_in_play", detail)

    def start_table(self, game: str) -> None:
        self._require_host()
        self._require_in_play()
        if not self._fixture(game).is_awaited:
            raise Refusal("game_over", "That game has ended, or is void.")
        if game not in self.contest.started_early:
            self._add(Contest.TableStarted, game=game)

    def void(self, game: str, reason: str, replay: str | None) -> None:
        """Strike a game out, even after the end. `replay` is the id of a game in its place."""
        self._require_host()
        contest, fixture = self.contest, self._fixture(game)
        if contest.status == "cancelled":
            self._require_unfinished()
        if fixture.void_reason is not None:
            raise Refusal("not_voidable", "That game is void already.")
        if replay and fixture.replays >= _MOST_REPLAYS:
            raise Refusal("not_voidable", f"A table is replayed at most {_MOST_REPLAYS} times.")
        if replay and not any(contest.players_for_replay(fixture)):
            raise Refusal("not_voidable", "None of that game's players is left to replay it.")
        if replay and self.now > later(instant(contest.modified_on), 86_400) and contest.is_over:
            raise Refusal("tournament_over", "A day after the end, it is too late for a replay.")
        self._add(Contest.GameVoided, game=game, reason=reason, replay=replay)

    def cancel(self) -> None:
        self._require_host()
        self._require_unfinished()
        self._add(Contest.Cancelled, reason="by_host")

    def score(self, game: str, results: Sequence[SeatResult]) -> None:
        self._add(Contest.GameScored, game=game, results=msgspec.to_builtins(list(results)))

    def let_go(self, gone: Collection[str]) -> None:
        """Do without players who will not come back. Without its host, a tournament is off."""
        if self.contest.host in gone:
            self._add(Contest.Cancelled, reason="host_gone")
            return
        for player in self.contest.having("entered", "standby"):
            if player in gone:
                self._add(Contest.Withdrawn, player=player)

    def move_on(self) -> None:
        """Start, end or call off the tournament, if the time or its games have come to that."""
        contest = self.contest
        is_due = self.now >= (due_at(contest) or "~")
        if contest.status == "open" and is_due:
            if not contest.terms.starts_at:
                self._add(Contest.Cancelled, reason="expired")
            elif not self._close_entries():
                self._add(Contest.Cancelled, reason="too_few_entrants")
        elif awaits_round(contest):
            if len(contest.pairings) == contest.terms.total_rounds:
                self._add(Contest.Ended, reason="completed")
            elif len(contest.field) < self.draw.entries_per_table:
                self._add(Contest.Ended, reason="too_few_entrants")
            elif awaits_host(contest) and is_due:
                self._add(Contest.Ended, reason="expired")

    def pair(self, pairing: Pairing, games: Sequence[str]) -> None:
        number = len(self.contest.pairings) + 1
        self._add(Contest.RoundPaired, round=number, games=list(games), **pairing._asdict())

    def set_tables(self, games: Collection[str]) -> None:
        """Note that these games exist, so that their players may be told of them."""
        new = [it for it in self.contest.fixtures.values() if it.game in games and not it.is_set]
        for number in sorted({it.round for it in new}):
            of_round = [it.game for it in new if it.round == number]
            self._add(Contest.TablesSet, round=number, games=of_round)

    def _close_entries(self) -> bool:
        """Start the tournament, and return True, unless too few have entered."""
        contest = self.contest
        entries = self.draw.entries({it: contest.wishes[it] for it in contest.having("entered")})
        if is_enough := len(entries) >= self.draw.entries_per_table:
            self._add(Contest.Started, seed=contest.seed.hex(), entries=entries)
        return is_enough

    def _add(self, kind: type[Contest.Event], **fields: object) -> None:
        key, request = msgspec.structs.astuple(self.key) if self.key else (None, None)
        moment = max(datetime.fromisoformat(self.now), self.contest.modified_on)
        self.contest.trigger_event(
            kind, timestamp=moment, by=self.by, key=key, request=request, **fields
        )

    def _fixture(self, game: str) -> Fixture:
        if (fixture := self.contest.fixtures.get(game)) is None:
            raise invalid(f"{game} is not one of this tournament's games.")
        return fixture

    def _require_host(self) -> None:
        if self.by != self.contest.host:
            raise Refusal("not_host", "Only the tournament's host may do that.")

    def _require_unfinished(self) -> None:
        if self.contest.is_over:
            fate = "has ended" if self.contest.status == "ended" else "was cancelled"
            raise Refusal("tournament_over", f"This tournament {fate}.")

    def _require_in_play(self) -> None:
        self._require_unfinished()
        if self.contest.status == "open":
            raise Refusal("tournament_not_started", "This tournament has not started yet.")
