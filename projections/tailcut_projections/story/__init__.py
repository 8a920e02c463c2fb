"""A game in words, as one viewer could tell it."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from tailcut_domain.messages import Event, Move
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.seats import Viewer
from tailcut_domain.table import events
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold, initial, is_bot
from tailcut_projections.game import Names, bot_name, viewer_for
from tailcut_projections.moments import Moment, moments
from tailcut_projections.story import dragons_tail, snoozer
from tailcut_projections.story.words import listed, printable, safe_name

Telling = Callable[[Moment, Sequence[str]], Iterable[str]]
"""The lines for one of a ruleset's events, given what each seat is called."""


def _plainly(moment: Moment, seats: Sequence[str]) -> Iterator[str]:
    """For a ruleset with no words of its own: the event's name and fields."""
    event = moment.event
    fields = msgspec.structs.asdict(event)
    mover = f"{seats[fields.pop('seat')]}: " if isinstance(event, Move) else ""
    yield f"  {mover}{type(event).__name__} {_spelt_out(fields)}".rstrip()


class _Voice(NamedTuple):
    tell: Telling = _plainly
    endings: Mapping[str, str] = {}
    unfinished: Telling = lambda moment, seats: ()


_VOICES = {
    "snoozer": _Voice(snoozer.tell, snoozer.ENDINGS, snoozer.unfinished),
    "dragons_tail": _Voice(dragons_tail.tell, dragons_tail.ENDINGS),
}


def story(
    game_id: str, ruleset: AnyRuleset, records: Sequence[Record], names: Names, viewer: Viewer
) -> Iterator[str]:
    """The lines of an ended game. Raises a Refusal if the viewer is no seat of it."""
    table = fold(initial(game_id, ruleset, records[0]), records[1:])
    viewer_for(table, None, viewer)
    voice, seats = _VOICES.get(ruleset.name, _Voice()), _seat_names(table, names)
    yield from _heading(table, names, seats, viewer)
    for moment in moments(game_id, ruleset, records, viewer):
        event = moment.event
        if isinstance(event, events.GameEnded):
            if table.state is not None:
                yield from voice.unfinished(moment, seats)
            yield ""
            yield _ending(event, seats, voice.endings)
        elif type(event) not in events.TABLE_EVENTS:
            yield from voice.tell(moment, seats)
        elif line := _at_the_table(event, names, seats):
            yield f"  {line}"


def _heading(table: Table, names: Names, seats: Sequence[str], viewer: Viewer) -> Iterator[str]:
    setup = table.setup
    watcher = seats[viewer] if isinstance(viewer, int) else "a spectator"
    eyes = "with all cards shown" if viewer == "all" else f"as {watcher} saw it"
    kind = "practice game" if setup.practice else "game"
    yield f"{table.ruleset.title}, {kind} {table.id}, {eyes}."
    when = f"{table.created_at[:10]} at {table.created_at[11:16]} UTC"
    yield f"Created by {_name(setup.creator, names)} on {when}."
    yield f"Options: {_spelt_out(setup.options) or 'none'}."


def _at_the_table(event: Event, names: Names, seats: Sequence[str]) -> str | None:
    match event:
        case events.PlayerJoined(seat, player):
            return f"{_name(player, names)} takes seat {seat}."
        case events.PlayerLeft(seat, player):
            return f"{_name(player, names)} leaves seat {seat}."
        case events.SeatReserved(seat, guest):
            return f"Seat {seat} is kept for {_name(guest, names) if guest else 'nobody'}."
        case events.InvitationDeclined(seat, player):
            return f"{_name(player, names)} declines seat {seat}."
        case events.PlayerTookOver(seat, player):
            return f"{_name(player, names)} takes seat {seat} from the bot."
        case events.TurnTimedOut(seat):
            return f"{seats[seat]} runs out of time, so a bot finishes the turn."
        case events.BotTookOver(seat):
            return f"A bot takes over from {seats[seat]}."
        case events.PlayerReturned(seat):
            return f"{seats[seat]} is back."
    return None


def _ending(end: events.GameEnded, seats: Sequence[str], endings: Mapping[str, str]) -> str:
    if not end.winners:
        return f"The game ends with no winner: {end.reason}."
    winners = listed(seats[seat] for seat in end.winners)
    verb = "wins" if len(end.winners) == 1 else "win"
    return f"{winners} {verb} {endings.get(end.reason, f'({end.reason})')}."


def _seat_names(table: Table, names: Names) -> list[str]:
    """Names need not be unique, so those that are shared get their seat's number."""
    plain = [_name(chair.player or "", names) for chair in table.chairs]
    return [
        f"{name} ({seat})" if plain.count(name) > 1 else name for seat, name in enumerate(plain)
    ]


def _name(player: str, names: Names) -> str:
    return bot_name(player) if is_bot(player) else safe_name(names.get(player) or player)


def _spelt_out(fields: Mapping[str, object]) -> str:
    encode = msgspec.json.encode
    return printable(", ".join(f"{key} {encode(value).decode()}" for key, value in fields.items()))
