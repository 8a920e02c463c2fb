"""Making a tournament's games agree with what it has decided. Every step bears repeating."""

import asyncio
import secrets
from functools import partial
from itertools import takewhile

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.registry import Registry
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import Instant
from tailcut_service.games.commands import Commands
from tailcut_service.tournaments.aggregate import Contest, Fixture

_GAMES_AT_ONCE = 16


class TableSetter:
    """Creates a tournament's games and changes their seats, for the Organiser.

    A game's id is in the tournament's events before the game exists, so the log's unique key lets
    only one server create it. A game in play is never ended, and nobody who has sat down is moved,
    since either would let a host change ratings.
    """

    def __init__(self, commands: Commands, rulesets: Registry) -> None:
        self._commands = commands
        self._rulesets = rulesets

    async def create(self, contest: Contest) -> list[str]:
        """Create the games that may not exist yet, and return their ids."""
        new = [it for it in contest.fixtures.values() if not (it.is_set or _must_wait(contest, it))]
        for start in range(0, len(new), _GAMES_AT_ONCE):
            await asyncio.gather(
                *(
                    self._commands.create_or_change(
                        it.game, partial(self._draft, contest, it), lambda draft: None, None
                    )
                    for it in new[start : start + _GAMES_AT_ONCE]
                )
            )
        return [it.game for it in new]

    async def align(self, contest: Contest) -> bool:
        """Seat substitutes, close seats, and start or call off tables. Return whether any might."""
        games = [
            it.game
            for it in contest.fixtures.values()
            if it.is_set and it.results is None and _has_changed(contest, it)
        ]
        await self._commands.change_each(games, partial(_align, contest))
        return bool(games)

    async def _draft(self, contest: Contest, fixture: Fixture, now: Instant) -> Draft:
        terms = contest.terms
        return Draft.new_game(
            fixture.game,
            self._rulesets.find(terms.ruleset, terms.rules_version),
            [player or "bot" for player in fixture.drawn],
            creator=contest.host,
            seed=secrets.token_bytes(SEED_BYTES),
            now=now,
            options=terms.options,
            turn_seconds=terms.turn_seconds,
            visibility=terms.visibility,
            notes=Notes(tournament=contest.public_id, bots_after=terms.check_in_seconds),
        )


def _must_wait(contest: Contest, fixture: Fixture) -> bool:
    """Tell whether a game is a replay, one of whose players has another game to finish first."""
    if not (fixture.replays and fixture.is_awaited):
        return False
    earlier = takewhile(lambda it: it is not fixture, contest.awaited)
    return any(player and player in fixture.guests for it in earlier for player in it.guests)


def _is_off(contest: Contest, fixture: Fixture) -> bool:
    return contest.status == "cancelled" or fixture.void_reason is not None


def _has_changed(contest: Contest, fixture: Fixture) -> bool:
    is_reseated = list(map(contest.if_entered, fixture.guests)) != fixture.drawn
    return is_reseated or _is_off(contest, fixture) or fixture.game in contest.started_early


def _align(contest: Contest, draft: Draft) -> None:
    fixture = contest.fixtures[draft.table.id]
    if _is_off(contest, fixture):
        draft.append([seating.called_off(draft.seed)] if draft.table.status == "waiting" else [])
        return
    for seat, guest in enumerate(map(contest.if_entered, fixture.guests)):
        chair = draft.table.chairs[seat]
        is_free = not draft.table.ended and (chair.player is None or chair.absent_guest)
        has_declined = guest is not None and chair.declined_by == guest
        is_worn_out = draft.table.reservations >= seating.MOST_RESERVATIONS
        if is_free and guest != fixture.drawn[seat] and not (has_declined or is_worn_out):
            draft.append(seating.reserve(draft.table, contest.host, seat, guest))
    if fixture.game in contest.started_early and draft.table.status == "waiting":
        draft.append(seating.fill_with_bots(draft.table))
