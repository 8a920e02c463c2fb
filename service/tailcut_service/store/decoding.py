"""From rows to games, taking no row on trust. What is not sound is Damaged or a NewerRelease."""

from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager

import msgspec
from msgspec import Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table import play
from tailcut_domain.table.events import GameCreated, PlayerJoined
from tailcut_domain.table.notes import NO_NOTES
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import BOT_PREFIX, Table, fold, initial, is_bot
from tailcut_service.store import rows
from tailcut_service.store.errors import Damaged, NewerRelease
from tailcut_service.store.rows import RecordRow

_OF_BAD_RECORDS = (
    *(ValueError, LookupError, TypeError, AttributeError, ArithmeticError, StopIteration),
    *(AssertionError, RecursionError, msgspec.DecodeError, Refusal),
)


class Stretch(Struct, frozen=True):
    """Consecutive records of a game, and the rows that they came from."""

    records: list[Record]
    rows: list[RecordRow]


class StoredGame(Stretch, frozen=True):
    """A game's records from its beginning, checked against their hash chain."""

    first: Table
    """The table as it stood after the game's first record."""
    seed: bytes

    def folded(self) -> Table:
        with as_damage(self.first.id):
            return require_settled(fold(self.first, self.records[1:]), self.seed)


@contextmanager
def as_damage(game_id: str) -> Iterator[None]:
    """Report a failure to decode, chain or fold a game's records as that game's damage.

    Only that work belongs inside. Running out of memory is never damage, and passes through.
    """
    try:
        yield
    except _OF_BAD_RECORDS as error:
        raise Damaged(game_id, f"its records cannot be read ({type(error).__name__})") from error


def require_settled(table: Table, seed: bytes) -> Table:
    """Return the table, unless it stops short of an automatic event and so has lost records."""
    if not table.ended and not table.turn and play.automatic(table, seed):
        raise Damaged(table.id, f"the records after {table.version} are missing")
    return table


def whole_game(
    game_id: str, stored: Sequence[bytes], registry: Registry, are_chained: bool = False
) -> StoredGame:
    """Decode a game's rows from the first, and check their hashes unless that has been done."""
    with as_damage(game_id):
        parsed = rows.parse(stored)
        seed = bytes.fromhex(parsed[0].seed or "")
        if not are_chained:
            _require_chain(game_id, parsed, seed, 0, game_id)
        setup = msgspec.json.decode(parsed[0].event, type=GameCreated)
        try:
            ruleset = registry.find(setup.ruleset, setup.rules_version)
            record = Record(1, parsed[0].at, setup, parsed[0].hash)
            first = initial(game_id, ruleset, record, parsed[0].notes or NO_NOTES)
        except Refusal:
            raise NewerRelease(game_id, "it has rules or options that this one lacks") from None
        return StoredGame(_records(game_id, ruleset, stored), parsed, first, seed)


def stretch(
    table: Table, seed: bytes, after: int, stored: Sequence[bytes], are_chained: bool = False
) -> Stretch:
    """Decode the records past the version `after`, from rows that begin with that version's own."""
    with as_damage(table.id):
        parsed, previous = rows.parse(stored), table.id
        if after:
            stored, previous = stored[1:], parsed.pop(0).hash
        if not are_chained:
            _require_chain(table.id, parsed, seed, after, previous)
        return Stretch(_records(table.id, table.ruleset, stored), parsed)


def outline(
    game_id: str, stored: Mapping[int, bytes], versions: Sequence[int], registry: Registry
) -> Table:
    """Fold a game's first record and those of these versions, each checked by the row before."""
    game = whole_game(game_id, [stored.get(1, b"")], registry)
    table = game.first
    for version in versions:
        with as_damage(game_id):
            pair = stored[version - 1], stored[version]
            table = fold(table, stretch(table, game.seed, version - 1, pair).records)
    return table


def _require_chain(
    game_id: str, parsed: list[RecordRow], seed: bytes, after: int, previous: str
) -> None:
    if version := rows.first_break(parsed, seed, after, previous):
        raise Damaged(game_id, f"record {version} is changed or missing")


def _records(game_id: str, ruleset: AnyRuleset, stored: Sequence[bytes]) -> list[Record]:
    records = rows.decode(ruleset, stored)
    for player in (it.event.player for it in records if type(it.event) is PlayerJoined):
        if is_bot(player) and player.removeprefix(BOT_PREFIX) not in ruleset.bots:
            raise NewerRelease(game_id, f"it has the bot {player[:40]!r}")
    return records
