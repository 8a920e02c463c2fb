"""The route of the hand explorer, which gives statistics of similar Snoozer hands."""

import re
from dataclasses import replace
from typing import Annotated

from litestar.di import NamedDependency
from msgspec import Meta, Struct

from tailcut_domain.cards import SUITS, Cards, read_card
from tailcut_domain.refusal import invalid
from tailcut_domain.snoozer.tricks import ALL_POINTS, HAND_SIZE
from tailcut_projections.stats.holdings import Worth, holding, worth
from tailcut_projections.stats.snoozer import ROUNDS
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.queries import Query
from tailcut_service.api.v1.players import identify_players
from tailcut_service.api.v1.subject_types import read_question, with_filters
from tailcut_service.followers.runner import Followers
from tailcut_service.players.accounts import Accounts
from tailcut_service.readmodels.generations import Generation, read
from tailcut_service.readmodels.stats.figures import figures
from tailcut_service.readmodels.stats.question import Question
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.sql import Sql
from tailcut_service.store.store import Store

_LARGEST_HAND = 14
_FILTERS = ("seats", "teams", "full_deal", "position", "player", "standard", "creator", "tag")


class HandQuery(Query, kw_only=True):
    cards: Annotated[
        str,
        Meta(
            max_length=200,
            description="The hand as it was dealt, with commas between the cards.",
            examples=["AH,KH,9H,JK,4S,2C"],
        ),
    ]


class HandWorth(Struct):
    """What hands like this one have taken. These are observations, not advice."""

    cards: Cards
    full_deal: Annotated[bool, Meta(description="Which kind of deal they were in.")]
    suits: Annotated[list[Worth], Meta(description="Spades, hearts, diamonds and clubs.")]


async def explore_hand(
    request: RequestContext,
    query: HandQuery,
    followers: NamedDependency[Followers],
    readers: NamedDependency[Readers],
    accounts: NamedDependency[Accounts],
) -> HandWorth:
    """See what a Snoozer hand has been worth, with each suit as trumps.

    It is compared with bidders' hands that had as many trumps, and the same ones of the Ace, King,
    Queen, 9, 5 and joker. /v1/stats/snoozer/facts lists them, given the suit's `holding`.
    """
    hand = _read_hand(query.cards)
    await identify_players(request, query, accounts)
    if (full_deal := getattr(query, "full_deal", None)) is None:
        full_deal = len(hand) > HAND_SIZE
    question = read_question(ROUNDS, query)
    conditions = [*question.conditions, ("full_deal", "=", full_deal)]
    await followers.catch_up(question.tables.model.name)
    question = replace(question, conditions=conditions, group_by=["points_won"])
    return HandWorth(hand, full_deal, await readers.bulk.run(_by_suit, hand, question))


def _read_hand(text: str) -> Cards:
    try:
        hand = tuple(map(read_card, re.findall(r"[^\s,;]+", text)))
    except ValueError as error:
        raise invalid(f"Bad cards: {error}.") from None
    if repeated := [card for card in hand if hand.count(card) > 1]:
        raise invalid(f"The pack has only one {repeated[0]}.")
    if not HAND_SIZE <= len(hand) <= _LARGEST_HAND:
        raise invalid(
            f"Give {HAND_SIZE} cards, or up to {_LARGEST_HAND} for a full deal, not {len(hand)}."
        )
    return hand


def _by_suit(store: Store, hand: Cards, question: Question) -> list[Worth]:
    def with_trumps(sql: Sql, generation: Generation, suit: str) -> Worth:
        alike = [*question.conditions, ("holding", "=", holding(hand, suit) or "none")]
        found = figures(sql, generation, replace(question, conditions=alike), None, ALL_POINTS + 1)
        return worth(hand, suit, {it["points_won"]: it["rounds"] for _, it in found})

    model = question.tables.model
    return read(store.database, model, lambda sql, it: [with_trumps(sql, it, s) for s in SUITS])


explore_hand.__annotations__["query"] = with_filters(HandQuery, ROUNDS, _FILTERS)
ROUTES = [operation("GET", "/stats/snoozer/hands", tag="Statistics")(explore_hand)]
