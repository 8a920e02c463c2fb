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
    known_to = None
    if first.setup.visibility != "public":
        seated = (chair.player for chair in fold(table, records[stop:]).chairs)
        people = {heir, first.setup.creator, *filter(None, seated)}
        known_to = tuple(sorted(player for player in people if not is_bot(player)))
    origin = Origin(first.id, known_to, table.dice_version)
    return Inheritance(Fork(version, table.entropy), ruleset_events(records[:stop]), origin)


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
