"""Snoozer's rounds, hands, bids, plays and scores."""

from collections.abc import Iterator
from typing import Annotated, cast

from msgspec import Meta, Struct

from tailcut_domain.cards import JOKER, Card, Cards, Suit, TypedSuit, rank_of, read_suit
from tailcut_domain.messages import Dealt, Passed
from tailcut_domain.snoozer import events
from tailcut_domain.snoozer.options import SnoozerOptions
from tailcut_domain.snoozer.scoring import side_of
from tailcut_domain.snoozer.tricks import ALL_POINTS, strength, trumps_in
from tailcut_domain.table.events import PlayerId
from tailcut_projections.stats.finished import FinishedGame
from tailcut_projections.stats.holdings import Holding, holding, read_holding
from tailcut_projections.stats.measures import Mean, Rate
from tailcut_projections.stats.subject import (
    PARTNER,
    PLAYER,
    Grouping,
    Rollup,
    Subject,
    between,
    by_rank,
)
from tailcut_projections.stats.tables import FlatTable, Partner, SeatNumber

RoundNumber = Annotated[int, Meta(description="Counted from 1.")]
MoveVersion = Annotated[int, Meta(description="The `version` of this move in `moves`.")]


class Round(Struct, frozen=True, gc=False):
    """A round of Snoozer, from the bidder's side."""

    round: RoundNumber
    version: Annotated[int, Meta(description="The record that scored the round.")]
    bidder: Annotated[int, Meta(description="The bidder's seat.")]
    player: Annotated[PlayerId, Meta(description="The bidder.")]
    partner: Partner
    position: Annotated[int, Meta(description="The bidder's, clockwise from the dealer's 0.")]
    bid: Annotated[int, Meta(description="The points that the bidder promised.")]
    trump: Annotated[Suit, Meta(description="The suit that the bidder called.")]
    made: Annotated[bool, Meta(description="Whether the bidder's side won at least the bid.")]
    points_won: Annotated[int, Meta(description="What the bidder's side won in tricks.")]
    lead: Annotated[str, Meta(description="The rank of the opening lead: `A` to `2`, or `JK`.")]
    joker: Annotated[bool, Meta(description="Whether the bidder was dealt the joker.")]
    trumps: Annotated[int, Meta(description="How many the bidder was dealt. The joker is one.")]
    top_trump: Annotated[str, Meta(description="The rank of the highest. The joker is lowest.")]
    holding: Holding


class Hand(Struct, frozen=True, gc=False):
    """A seat's cards in a round."""

    round: RoundNumber
    seat: SeatNumber
    cards: Annotated[Cards, Meta(description="As they were dealt.")]
    discards: Annotated[Cards, Meta(description="Empty unless it was a full deal.")]


class Bid(Struct, frozen=True, gc=False):
    """A seat's word in a round's bidding."""

    round: RoundNumber
    seat: SeatNumber
    place: Annotated[int, Meta(description="In the order of speaking, from 1.")]
    points: Annotated[int | None, Meta(description="Null is a pass.")]
    move: MoveVersion


class Play(Struct, frozen=True, gc=False):
    """A card played."""

    round: RoundNumber
    trick: Annotated[int, Meta(description="From 1 to 6.")]
    place: Annotated[int, Meta(description="In the trick, where 1 is the lead.")]
    seat: SeatNumber
    card: Annotated[Card, Meta(description="Rank then suit, or `JK`.")]
    took_trick: Annotated[bool, Meta(description="Whether it won the trick.")]
    move: MoveVersion


class Score(Struct, frozen=True, gc=False):
    """A side's score in a round."""

    round: RoundNumber
    side: Annotated[int, Meta(description="The side, as `seats` numbers it.")]
    points_won: Annotated[int, Meta(description="What the side won in tricks.")]
    change: Annotated[int, Meta(description="What the round added to the side's total.")]
    total: Annotated[int, Meta(description="The side's running total after the round.")]


def rounds_of(game: FinishedGame) -> Iterator[Round]:
    options, seats = cast(SnoozerOptions, game.table.options), len(game.players)
    for record in game.records:
        event = record.event
        if type(event) is events.RoundStarted:
            dealer, lead = event.dealer, ""
        elif type(event) is events.CardPlayed:
            lead = lead or event.card
        elif type(event) is Dealt:
            hands = event.hands
        elif type(event) is events.TrumpCalled:
            trump = event.suit
        elif type(event) is events.RoundScored:
            trumps = trumps_in(hands[event.bidder], trump)
            yield Round(
                round=event.round,
                version=record.version,
                bidder=event.bidder,
                player=game.players[event.bidder],
                partner=game.partner_of(event.bidder),
                position=(event.bidder - dealer) % seats,
                bid=event.bid,
                trump=trump,
                made=event.made,
                points_won=event.won[side_of(event.bidder, options)],
                lead=rank_of(lead),
                joker=JOKER in trumps,
                trumps=len(trumps),
                top_trump=rank_of(max(trumps, key=lambda card: strength(card, trump, trump))),
                holding=holding(hands[event.bidder], trump),
            )


def hands_of(game: FinishedGame) -> Iterator[Hand]:
    for event in (record.event for record in game.records):
        if type(event) is Dealt:
            hands = event.hands
            discards: list[Cards] = [()] * len(hands)
        elif type(event) is events.Discarded:
            discards[event.seat] += event.cards
        elif type(event) is events.RoundScored:
            for seat, cards in enumerate(hands):
                yield Hand(event.round, seat, cards, discards[seat])


def bids_of(game: FinishedGame) -> Iterator[Bid]:
    words = [it for it in game.records if type(it.event) in (events.Bid, Passed)]
    for number, record in enumerate(words):
        word = cast(events.Bid | Passed, record.event)
        earlier_rounds, place = divmod(number, len(game.players))
        points = getattr(word, "points", None)
        yield Bid(earlier_rounds + 1, word.seat, place + 1, points, record.version)


def plays_of(game: FinishedGame) -> Iterator[Play]:
    played: list[tuple[events.CardPlayed, int]] = []
    for record in game.records:
        event = record.event
        if type(event) is events.RoundStarted:
            number, trick = event.round, 0
        elif type(event) is events.CardPlayed:
            played.append((event, record.version))
        elif type(event) is events.TrickWon:
            trick += 1
            for place, (it, version) in enumerate(played, 1):
                yield Play(number, trick, place, it.seat, it.card, it.seat == event.seat, version)
            played.clear()


def scores_of(game: FinishedGame) -> Iterator[Score]:
    for event in (record.event for record in game.records):
        if type(event) is events.RoundScored:
            for side, score in enumerate(zip(event.won, event.change, event.totals, strict=True)):
                yield Score(event.round, side, *score)


_ROUNDS = FlatTable("snoozer_rounds", "snoozer", Round, rounds_of, from_game=("seats",))
TABLES = (
    _ROUNDS,
    FlatTable("snoozer_hands", "snoozer", Hand, hands_of),
    FlatTable("snoozer_bids", "snoozer", Bid, bids_of),
    FlatTable("snoozer_plays", "snoozer", Play, plays_of),
    FlatTable("snoozer_scores", "snoozer", Score, scores_of),
)
_KIND_OF_TABLE = "seats teams full_deal"
ROUNDS = Subject(
    name="snoozer",
    revision=2,
    about="rounds of Snoozer",
    table=_ROUNDS,
    order="round version seats teams full_deal player position bid trump made points_won",
    own_groupings=(
        Grouping("bid", between(1, ALL_POINTS), ranged=True),
        Grouping("trump", TypedSuit, read=read_suit),
        Grouping("position", between(0, 6)),
        Grouping("seats", between(4, 7)),
        Grouping("teams"),
        Grouping("full_deal"),
        PLAYER,
        PARTNER,
        Grouping("made"),
        Grouping("points_won", between(0, ALL_POINTS), ranged=True),
        by_rank("lead"),
        Grouping("joker"),
        Grouping("trumps", between(1, 14)),
        by_rank("top_trump"),
        Grouping("holding", read=read_holding, indexed=True),
    ),
    count="rounds",
    measures=(
        Rate("made", "made", "made_rate", "In how many of them the bid was made."),
        Mean("points_won", "The mean of the points that the bidder's side won in tricks."),
        Mean("bid", "The mean bid."),
    ),
    rollups=(
        Rollup(f"lead joker made {_KIND_OF_TABLE}"),
        Rollup(f"bid joker made {_KIND_OF_TABLE}"),
        Rollup(f"lead joker trumps top_trump made {_KIND_OF_TABLE}"),
        Rollup(f"joker made {_KIND_OF_TABLE}", "day"),
        Rollup("", "quarter"),
        Rollup(f"bid trump position {_KIND_OF_TABLE}"),
        Rollup(f"lead {_KIND_OF_TABLE}", "day"),
        Rollup(f"player {_KIND_OF_TABLE}"),
        Rollup(f"holding points_won {_KIND_OF_TABLE}"),
        Rollup("player partner"),
        Rollup(f"bid trump position {_KIND_OF_TABLE}", "month"),
    ),
)
