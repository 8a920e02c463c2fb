"""Snoozer's contracts."""

from collections.abc import Iterator
from typing import Annotated, cast

from msgspec import Meta, Struct

from tailcut_domain.cards import Suit, TypedSuit, read_suit
from tailcut_domain.snoozer.events import RoundScored, RoundStarted, TrumpCalled
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.scoring import side_of
from tailcut_domain.snoozer.tricks import ALL_POINTS
from tailcut_domain.table.events import PlayerId
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.measures import Mean, Rate
from tailcut_projections.stats.subject import PERIODS, PLAYER, Grouping, Seats, Subject, between


class Round(Struct, frozen=True, gc=False):
    """A round of Snoozer, from the bidder's side."""

    round: Annotated[int, Meta(description="Counted from 1.")]
    version: Annotated[int, Meta(description="The record that scored the round.")]
    seats: Seats
    teams: Annotated[bool, Meta(description="Whether two partnerships played.")]
    full_deal: Annotated[bool, Meta(description="Whether every card was dealt.")]
    player: Annotated[PlayerId, Meta(description="The bidder.")]
    position: Annotated[int, Meta(description="The bidder's, clockwise from the dealer's 0.")]
    bid: Annotated[int, Meta(description="The points that the bidder promised.")]
    trump: Annotated[Suit, Meta(description="The suit that the bidder called.")]
    made: Annotated[bool, Meta(description="Whether the bidder's side won at least the bid.")]
    points_won: Annotated[int, Meta(description="What the bidder's side won in tricks.")]


def rounds_of(game: FinishedGame) -> Iterator[Round]:
    options, seats = cast(SnoozerOptions, game.table.options), len(game.players)
    for record in game.records:
        event = record.event
        if type(event) is RoundStarted:
            dealer = event.dealer
        elif type(event) is TrumpCalled:
            trump = event.suit
        elif type(event) is RoundScored:
            yield Round(
                round=event.round,
                version=record.version,
                seats=seats,
                teams=options.teams,
                full_deal=options.full_deal,
                player=game.players[event.bidder],
                position=(event.bidder - dealer) % seats,
                bid=event.bid,
                trump=trump,
                made=event.made,
                points_won=event.won[side_of(event.bidder, options)],
            )


ROUNDS = Subject(
    name="snoozer",
    ruleset="snoozer",
    about="rounds of Snoozer",
    fact=Round,
    facts_of=rounds_of,
    groupings=(
        Grouping("bid", between(1, ALL_POINTS), ranged=True),
        Grouping("trump", TypedSuit, read=read_suit),
        Grouping("position", between(0, 6)),
        Grouping("seats", between(4, 7)),
        Grouping("teams"),
        Grouping("full_deal"),
        PLAYER,
        *PERIODS,
    ),
    count="rounds",
    measures=(
        Rate("made", "made", "made_rate", "In how many of them the bid was made."),
        Mean("points_won", "The mean of the points that the bidder's side won in tricks."),
        Mean("bid", "The mean bid."),
    ),
    rollups=(
        ("month", "day", "seats", "teams", "full_deal", "bots"),
        ("player", "seats", "teams", "full_deal", "bots"),
        ("bid", "trump", "position", "seats", "teams", "full_deal", "bots"),
        ("month", "bid", "trump", "position", "seats", "teams", "full_deal", "bots"),
    ),
)
