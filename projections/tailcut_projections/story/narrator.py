"""What there is to say of one record, whatever is being played."""

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from typing import NamedTuple

import msgspec

from tailcut_domain.messages import Event, Move
from tailcut_domain.table import events
from tailcut_domain.table.state import is_bot
from tailcut_projections.game import FORMER_PLAYER, Names, bot_name, nickname
from tailcut_projections.moments import Moment
from tailcut_projections.story import dragons_tail, snoozer
from tailcut_projections.story.lines import Phrase, Sentence, StoryLine
from tailcut_projections.story.words import MARK, listed, mover, person, place, printable, who

Telling = Callable[[Moment], Iterable[Sentence]]


def spelt_out(fields: Mapping[str, object]) -> str:
    encode = msgspec.json.encode
    return printable(", ".join(f"{key} {encode(value).decode()}" for key, value in fields.items()))


def _plainly(moment: Moment) -> Iterator[Sentence]:
    """Tell an event by its name and fields, for a ruleset with no words of its own."""
    event, subject = moment.event, ""
    fields = msgspec.structs.asdict(event)
    if isinstance(event, Move):
        del fields["seat"]
        subject = f"{mover(moment)}: "
    yield Sentence(f"{subject}{type(event).__name__} {spelt_out(fields)}".rstrip())


class _Voice(NamedTuple):
    tell: Telling = _plainly
    endings: Mapping[str, str] = {}
    unfinished: Telling = lambda moment: ()


_VOICES = {
    "snoozer": _Voice(snoozer.tell, snoozer.ENDINGS, snoozer.unfinished),
    "dragons_tail": _Voice(dragons_tail.tell, dragons_tail.ENDINGS),
}


_IN_A_FORK: dict[type[Event], str] = {
    events.GameCreated: "This game plays on from another, in which its first moves were made.",
    events.GameStarted: "Play goes on from here, at this table.",
}


class Narrator:
    """A teller of one game's story, which turns each moment into lines with players' names."""

    def __init__(self, ruleset: str, names: Names) -> None:
        self._voice = _VOICES.get(ruleset, _Voice())
        self._names = names

    def lines(self, moment: Moment) -> list[StoryLine]:
        seat = moment.event.seat if isinstance(moment.event, Move) else None
        return [
            StoryLine(moment.version, text, phrases, depth, detail, seat, moment.by_bot)
            for marked, depth, detail in self._sentences(moment)
            for phrases in [self._phrases(marked, moment.players)]
            for text in ["".join(phrase.text for phrase in phrases)]
        ]

    def name(self, player: str) -> str:
        if is_bot(player):
            return bot_name(player)
        return self._names.get(player, player) or FORMER_PLAYER

    def seat_name(self, players: Sequence[str | None], seat: int) -> str:
        """Return the name of a seat's player, with the seat's number if another has that name."""
        if players[seat] is None:
            return f"seat {seat}"
        names = [
            nickname(place) if is_bot(player or "") else self.name(player or "")
            for place, player in enumerate(players)
        ]
        return f"{names[seat]} ({seat})" if names.count(names[seat]) > 1 else names[seat]

    def _sentences(self, moment: Moment) -> Iterator[Sentence]:
        event = moment.event
        if isinstance(event, events.GameEnded):
            if moment.has_view:
                yield from self._voice.unfinished(moment)
            yield Sentence(_ending(event, self._voice.endings), 0)
        elif type(event) not in events.TABLE_EVENTS:
            yield from self._voice.tell(moment)
        elif moment.is_in_a_fork and (heading := _IN_A_FORK.get(type(event))):
            yield Sentence(heading, 0)
        elif marked := _at_the_table(event):
            yield Sentence(marked)

    def _phrases(self, marked: str, players: Sequence[str | None]) -> list[Phrase]:
        return [
            self._unmarked(piece, players) if index % 2 else Phrase("words", piece)
            for index, piece in enumerate(marked.split(MARK))
            if piece
        ]

    def _unmarked(self, mark: str, players: Sequence[str | None]) -> Phrase:
        match mark.split(" ", 1):
            case "occupant", seat if players[int(seat)] is not None:
                return Phrase("player", self.seat_name(players, int(seat)), int(seat))
            case "occupant" | "bare_seat", seat:
                return Phrase("seat", f"Seat {seat}", int(seat))
            case "player", player:
                return Phrase("player", self.name(player))
            case "seat", seat:
                return Phrase("seat", f"seat {seat}", int(seat))
            case "cards", cards:
                return Phrase("cards", cards, cards=tuple(cards.split()))
        return Phrase("words", mark)


def _at_the_table(event: Event) -> str | None:
    match event:
        case events.PlayerJoined(seat, player) if is_bot(player):
            return f"{who(seat)}, a {bot_name(player).lower()}, takes {place(seat)}."
        case events.PlayerJoined(seat, player):
            return f"{person(player)} takes {place(seat)}."
        case events.PlayerLeft(seat, player):
            return f"{person(player)} leaves {place(seat)}."
        case events.SeatReserved(seat, guest):
            return f"The host keeps {place(seat)} for {person(guest) if guest else 'nobody'}."
        case events.InvitationDeclined(seat, player):
            return f"{person(player)} declines {place(seat)}."
        case events.PlayerTookOver(seat, player):
            return f"{person(player)} takes {place(seat)} from the bot."
        case events.TurnTimedOut(seat):
            return f"{who(seat)} runs out of time, so a bot finishes the turn."
        case events.BotTookOver(seat):
            return f"A bot takes over from {who(seat)}."
        case events.PlayerReturned(seat):
            return f"{who(seat)} is back."
    return None


def _ending(end: events.GameEnded, endings: Mapping[str, str]) -> str:
    if not end.winners:
        return f"The game ends with no winner: {end.reason}."
    verb = "wins" if len(end.winners) == 1 else "win"
    return f"{listed(map(who, end.winners))} {verb} {endings.get(end.reason, f'({end.reason})')}."
