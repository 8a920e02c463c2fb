"""Playing a game again from its seed, and comparing each record with what the rules give."""

from collections.abc import Callable, Sequence

import msgspec

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.messages import Event, Move
from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import Registry
from tailcut_domain.table import clock, play
from tailcut_domain.table.events import GameCreated, GameEnded, PlayerJoined, TurnTimedOut
from tailcut_domain.table.forks import is_inheriting
from tailcut_domain.table.records import Record, canonical
from tailcut_domain.table.state import Table, evolve, is_bot
from tailcut_projections.audit.chain import Entry
from tailcut_projections.audit.commands import create_again, decide_again
from tailcut_projections.audit.report import Fault, quote
from tailcut_projections.export import UnverifiedExport, event_decoder

_OTHER_SEEDS = [bytes([fill]) * SEED_BYTES for fill in range(32)]


def check_play(
    export: UnverifiedExport, entries: Sequence[Entry], seed: bytes, registry: Registry
) -> None:
    """Replay a game, and raise a Fault at the first record that the rules do not give.

    Only events that the rules gave are folded, so the reducer never meets a false one.
    """
    if not entries:
        return
    table = _create(export.id, entries[0], seed, registry)
    decode = event_decoder(table.ruleset).decode
    while (due := play.automatic(table, seed)) or table.version < len(entries):
        before, command = table, None
        if not due:
            command, due = _next_command(table, entries[table.version], decode, seed)
        for event in due:
            if table.version == len(entries):
                if len(entries) < len(export.records):
                    return  # The malformed record that comes next has been reported.
                problem = f"expected {type(event).__name__}, but the records stop."
                raise Fault("automatic_events", table.version + 1, problem)
            entry = entries[table.version]
            if canonical(event) != entry.event:
                raise _differs(_check_for(before, entry, command, event), entry, event)
            table = evolve(table, Record(entry.version, entry.at, event, entry.hash))


def _next_command(
    table: Table, entry: Entry, decode: Callable[[bytes], Event], seed: bytes
) -> tuple[Event, Sequence[Event]]:
    """Return the entry's event as given, and the events that its command really produces."""
    given = None
    try:
        given = decode(entry.event)
        if due := decide_again(table, given, entry.at, seed):
            return given, due
    except (Refusal, msgspec.DecodeError, RecursionError) as reason:
        raise _not_allowed(table, entry, given, reason) from None
    raise _not_allowed(table, entry, given, None)


def _create(game_id: str, entry: Entry, seed: bytes, registry: Registry) -> Table:
    try:
        setup = msgspec.json.decode(entry.event, type=GameCreated)
        table = create_again(game_id, setup, entry.at, seed, registry)
    except (Refusal, msgspec.DecodeError, RecursionError) as reason:
        problem = f"expected a game that can be created, but found {quote(entry.event)}"
        raise Fault("actions", 1, f"{problem}. {reason}") from None
    if canonical(table.setup) != entry.event:
        raise _differs("actions", entry, table.setup)
    return table


def _differs(check: str, entry: Entry, expected: Event) -> Fault:
    problem = f"expected {quote(canonical(expected))}, but found {quote(entry.event)}."
    return Fault(check, entry.version, problem)


def _not_allowed(table: Table, entry: Entry, event: Event | None, why: Exception | None) -> Fault:
    if isinstance(event, TurnTimedOut) and clock.awaited_players(table):
        problem = (
            f"expected no time-out before {clock.deadline(table)}, but found one at {entry.at}"
        )
        return Fault("time_outs", entry.version, f"{problem}.")
    problem = f"expected {_awaited(table)}, but found {quote(entry.event)}."
    if why is not None:
        problem += f" The rules answer: {why}"
    return Fault(
        "time_outs" if isinstance(event, TurnTimedOut) else "actions", entry.version, problem
    )


def _awaited(table: Table) -> str:
    if table.ended:
        return "nothing after GameEnded"
    if is_inheriting(table):
        return "a legal move of the original game, or somebody to take a seat"
    if table.status == "waiting":
        return "somebody to take or leave a seat, or the game to be called off"
    return "a legal move by " + " or ".join(f"seat {seat}" for seat in table.turn)


def _check_for(table: Table, entry: Entry, command: Event | None, expected: Event) -> str:
    """Name the check that a record fails by not being the event that was due after `table`."""
    match command:
        case None if isinstance(expected, GameEnded):
            return "automatic_events"
        case None:
            chancy = _takes_chance(lambda seed: play.automatic(table, seed))
            return "shuffles" if chancy else "automatic_events"
        case Move() if _takes_chance(lambda seed: decide_again(table, command, entry.at, seed)):
            return "shuffles"
        case PlayerJoined(_, player, entropy) if is_bot(player) and entropy:
            return "bot_entropy"
        case TurnTimedOut():
            return "time_outs"
    return "actions"


def _takes_chance(step: Callable[[bytes], Sequence[Event]]) -> bool:
    return len({canonical(step(seed)) for seed in _OTHER_SEEDS}) > 1
