"""Forks: practice games that stand where an ended game stood, and play on from there."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from tailcut_domain.messages import Event, Move
from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table.events import Fork, GameCreated
from tailcut_domain.table.notes import Origin
from tailcut_domain.table.records import Record, ruleset_events
from tailcut_domain.table.seating import ENTROPY_PATTERN
from tailcut_domain.table.state import Table, fold, is_bot


class Inheritance(NamedTuple):
    """What a fork begins with, apart from the seed and options of its origin."""

    fork: Fork
    events: Sequence[Event] = ()
    """The original's events of play, which the fork records again before anybody sits down."""
    origin: Origin | None = None


def inheritance(first: Table, records: Sequence[Record], version: int, heir: str) -> Inheritance:
    """Return what a fork inherits from an ended game, for the player `heir` who asks for it.

    The fork stands before the first move past `version`, since automatic events follow anyway.
    """
    last = len(records) - 1
    stop = next((it for it in range(version, last) if isinstance(records[it].event, Move)), last)
    table = fold(first, records[1:stop])
    if table.state is None:
        raise Refusal("game_not_started", "This game was called off before any card was dealt.")
    ended = fold(table, records[stop:])
    origin = Origin(first.id, _in_the_know(ended, heir), _dice_version(table, ended, records))
    return Inheritance(Fork(version, table.entropy), ruleset_events(records[:stop]), origin)


def _in_the_know(ended: Table, heir: str) -> tuple[str, ...]:
    """Return the people who already have an unlisted game's id, or none for a public game."""
    if ended.setup.visibility == "public":
        return ()
    people = {heir, ended.setup.creator, *(chair.player for chair in ended.chairs)}
    return tuple(sorted(player for player in people if player and not is_bot(player)))


def _dice_version(table: Table, ended: Table, records: Sequence[Record]) -> int:
    """Return a table's `dice_version`, counted back from the start among inherited moves."""
    if table.started or not table.notes.origin:
        return table.dice_version
    still_to_come = ruleset_events(records[table.version : ended.started or None])
    return table.notes.origin.dice_at_start - len(still_to_come)


def require_sound_fork(setup: GameCreated) -> None:
    """Refuse a first record that describes a fork which no server would have made."""
    if not setup.fork:
        return
    if not setup.practice or setup.visibility != "unlisted":
        raise invalid("A fork is an unlisted practice game.")
    entropy = setup.fork.entropy
    is_well_spelt = all(re.fullmatch(ENTROPY_PATTERN, it) for it in entropy)
    if len(entropy) not in (0, setup.seats) or not is_well_spelt:
        raise invalid("A fork has no entropy, or one for each seat as a player could give it.")


def is_inheriting(table: Table) -> bool:
    """Tell whether the next record of a fork may still be a move of the original game."""
    untouched = not (table.joins or table.reservations) and table.status == "waiting"
    return bool(table.setup.fork) and untouched and not table.ruleset.outcome(table.state)
