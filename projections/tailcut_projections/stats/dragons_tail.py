"""How Dragons fare against Peasants."""

from typing import Annotated, Literal, cast

from msgspec import Meta, Struct

from tailcut_domain.dragons_tail.events import CardDrawn, TailCut, TailGrown
from tailcut_domain.dragons_tail.options import MOST_SEATS, DragonsTailOptions
from tailcut_domain.messages import Reason
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Mean, Rate
from tailcut_projections.stats.subject import PERIODS, Grouping, Seats, Subject, between


class DragonsTailFact(Struct, frozen=True, gc=False):
    """A game of Dragon's Tail."""

    seats: Seats
    dragons: Annotated[int, Meta(description="How many of the seats were Dragons.")]
    decks: Annotated[int, Meta(description="How many decks were used.")]
    jokers: Annotated[bool, Meta(description="Whether the decks had jokers.")]
    ace_high: Annotated[bool, Meta(description="Whether the Ace was worth 14.")]
    reason: Reason
    dragons_won: Annotated[bool, Meta(description="If not, the Peasants did.")]
    turns: Annotated[int, Meta(description="How many turns began, each with its draw.")]
    cuts: Annotated[int, Meta(description="How many cards were cut from the tail.")]
    cheats: Annotated[int, Meta(description="How many times a Dragon laid several cards.")]


def facts_of(game: FinishedGame) -> list[DragonsTailFact]:
    options = cast(DragonsTailOptions, game.table.options)
    events = [record.event for record in game.records]
    kinds = list(map(type, events))
    dragons = next(side for side in game.sides if side.role == "dragon")
    fact = DragonsTailFact(
        seats=len(game.players),
        dragons=options.dragons,
        decks=options.decks,
        jokers=options.jokers,
        ace_high=options.ace_high,
        reason=game.outcome.reason,
        dragons_won=dragons.seats[0] in game.outcome.winners,
        turns=kinds.count(CardDrawn),
        cuts=kinds.count(TailCut),
        cheats=sum(1 for event in events if type(event) is TailGrown and event.cheat),
    )
    return [fact]


GAMES = Subject(
    name="dragons_tail",
    ruleset="dragons_tail",
    about="games of Dragon's Tail",
    fact=DragonsTailFact,
    facts_of=facts_of,
    groupings=(
        Grouping("seats", between(2, MOST_SEATS)),
        Grouping("dragons", between(1, MOST_SEATS - 1)),
        Grouping("decks", between(1, 4)),
        Grouping("jokers"),
        Grouping("ace_high"),
        Grouping("reason", Literal["head_slain", "stock_empty", "surrender", "turn_limit"]),
        *PERIODS,
    ),
    count="games",
    measures=(
        Rate("dragons_won", "dragon_wins", "dragon_win_rate", "How many the Dragons won."),
        Mean("turns", "The mean number of turns in a game."),
        Mean("cuts", "The mean number of cards cut from the tail in a game."),
        Mean("cheats", "The mean number of cheats in a game."),
    ),
    rollups=(("seats", "dragons", "decks", "jokers", "ace_high", "reason", "bots"),),
)
