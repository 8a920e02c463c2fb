"""How Dragons fare against Peasants, game by game and move by move."""

from collections.abc import Iterator
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailcut_domain.cards import Cards, rank_of
from tailcut_domain.dragons_tail import events
from tailcut_domain.dragons_tail.options import MOST_SEATS
from tailcut_domain.messages import Move, Passed
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Mean, Rate
from tailcut_projections.stats.subject import Grouping, Rollup, Subject, between, by_rank, or_null
from tailcut_projections.stats.tables import FlatTable, SeatNumber

DragonsWon = Annotated[bool, Meta(description="If not, the Peasants did.")]


class Tally(Struct, frozen=True, gc=False):
    """A game of Dragon's Tail."""

    dragons_won: DragonsWon
    turns: Annotated[int, Meta(description="How many turns began, each with its draw.")]
    cuts: Annotated[int, Meta(description="How many cards were cut from the tail.")]
    cheats: Annotated[int, Meta(description="How many times a Dragon laid several cards.")]


class MoveMade(Struct, frozen=True, gc=False):
    """A move in Dragon's Tail."""

    turn: Annotated[int, Meta(description="From 1. A surrender may come in another seat's.")]
    version: Annotated[int, Meta(description="Its record.")]
    seat: SeatNumber
    role: Annotated[str, Meta(description="`dragon` or `peasant`.")]
    type: Annotated[
        str, Meta(description="`grow`, `cut`, `give`, `reshuffle`, `pass` or `surrender`.")
    ]
    rank: Annotated[
        str | None, Meta(description="Of the card that was left exposed, cut with or given.")
    ]
    exposed: Annotated[
        str | None, Meta(description="The rank at the tail's end before it; null for the head.")
    ]
    tail: Annotated[int, Meta(description="The tail's length before it. A cut at 0 slays.")]
    cheat: Annotated[
        str | None, Meta(description="`low_cards`, `four_of_a_kind` or `joker`, if it was one.")
    ]
    laid: Annotated[int, Meta(description="How many cards it added to the tail.")]
    won: Annotated[bool, Meta(description="Whether the mover's side went on to win.")]
    dragons_won: DragonsWon


def _dragons(game: FinishedGame) -> tuple[int, ...]:
    return next(side.seats for side in game.sides if side.role == "dragon")


def tally_of(game: FinishedGame) -> list[Tally]:
    kinds = [type(record.event) for record in game.records]
    tally = Tally(
        dragons_won=_dragons(game)[0] in game.outcome.winners,
        turns=kinds.count(events.CardDrawn),
        cuts=kinds.count(events.TailCut),
        cheats=sum(1 for record in game.records if getattr(record.event, "cheat", None)),
    )
    return [tally]


def moves_of(game: FinishedGame) -> Iterator[MoveMade]:
    dragons, winners, turn = _dragons(game), game.outcome.winners, 0
    tail: Cards = ()
    for record in game.records:
        event = record.event
        if type(event) is events.CardDrawn:
            turn += 1
        elif type(event) is events.RolesDrawn:
            tail = event.tail
        elif isinstance(event, Move):
            laid = event.cards if type(event) is events.TailGrown else ()
            card = laid[-1] if laid else getattr(event, "card", None)
            yield MoveMade(
                turn=turn,
                version=record.version,
                seat=event.seat,
                role="dragon" if event.seat in dragons else "peasant",
                type=_TYPES[type(event)],
                rank=card and rank_of(card),
                exposed=rank_of(tail[-1]) if tail else None,
                tail=len(tail),
                cheat=getattr(event, "cheat", None),
                laid=len(laid),
                won=event.seat in winners,
                dragons_won=dragons[0] in winners,
            )
            tail = tail[:-1] if type(event) is events.TailCut else tail + laid


_TYPES = {
    events.TailGrown: "grow",
    events.TailCut: "cut",
    events.HeadSlain: "cut",
    events.CardGiven: "give",
    events.PileReshuffled: "reshuffle",
    Passed: "pass",
    events.Surrendered: "surrender",
}
_GAMES = FlatTable("dragons_tail_games", "dragons_tail", Tally, tally_of)
_MOVES = FlatTable("dragons_tail_moves", "dragons_tail", MoveMade, moves_of)
TABLES = (_GAMES, _MOVES)

_OF_A_GAME = "seats dragons decks jokers ace_high reason"
_BY_GAME = (
    Grouping("seats", between(2, MOST_SEATS)),
    Grouping("dragons", between(1, MOST_SEATS - 1)),
    Grouping("decks", between(1, 4)),
    Grouping("jokers"),
    Grouping("ace_high"),
    Grouping("reason", Literal["head_slain", "stock_empty", "surrender", "turn_limit"]),
)
GAMES = Subject(
    name="dragons_tail",
    revision=2,
    about="games of Dragon's Tail",
    table=_GAMES,
    order=_OF_A_GAME,
    own_groupings=_BY_GAME,
    count="games",
    measures=(
        Rate("dragons_won", "dragon_wins", "dragon_win_rate", "How many the Dragons won."),
        Mean("turns", "The mean number of turns in a game."),
        Mean("cuts", "The mean number of cards cut from the tail in a game."),
        Mean("cheats", "The mean number of cheats in a game."),
    ),
    rollups=(
        Rollup(_OF_A_GAME, "month"),
        Rollup("seats dragons reason", "day"),
        Rollup("", "quarter"),
    ),
)
MOVES = Subject(
    name="dragons_tail_moves",
    about="moves in Dragon's Tail",
    table=_MOVES,
    order=_OF_A_GAME,
    own_groupings=(
        Grouping("type", Literal["grow", "cut", "give", "reshuffle", "pass", "surrender"]),
        by_rank("rank"),
        by_rank("exposed"),
        Grouping("tail", between(0, 216), ranged=True),
        Grouping("cheat", Literal["low_cards", "four_of_a_kind", "joker", "null"], or_null()),
        Grouping("role", read=or_null()),
        *_BY_GAME,
    ),
    count="moves",
    measures=(
        Rate("won", "wins", "win_rate", "After how many of them the mover's side won."),
        Rate("dragons_won", "dragon_wins", "dragon_win_rate", "After how many the Dragons won."),
        Mean("tail", "The mean length of the tail before them."),
    ),
    rollups=(
        Rollup(f"type cheat role {_OF_A_GAME}"),
        Rollup("type cheat role", "day"),
        Rollup("type rank exposed seats role"),
        Rollup("type cheat tail role seats reason"),
        Rollup("type rank tail seats role reason"),
    ),
)
