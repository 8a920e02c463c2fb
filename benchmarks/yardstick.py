"""A plain Monte Carlo player of Snoozer, against which `benchmarks.strength` measures the search.

It tries each choice in 100 deals that agree with the cards played, and reads nothing into the
bids. It plays tables with the default options, and shares no code with the built-in bots.
Published figures depend on its play, so a stronger player belongs in another file.
"""

import random
from collections import defaultdict
from itertools import chain, filterfalse
from typing import Any

Json = dict[str, Any]
Hand = list[int]
"""Cards as numbers: 16 times the suit plus the rank. Trumps are suit 0, and the joker is 0."""

DEALS = 100
SURE_ENOUGH = 0.7
"""The share of the deals in which a bid must be made."""
SURE_ENOUGH_AS_DEALER = 0.2
"""The same share for the dealer, for whom defending costs nearly as much as failing."""

RANKS, SUITS = "23456789TJQKA", "SHDC"
PACK = [rank + suit for suit in SUITS for rank in RANKS] + ["JK"]
PLAIN = 16
POINTS = [15, 1, 3, 0, 5, 0, 0, 0, 9, 1, 1, 0, 0, 1] + [0] * 50
COST = [1 + 16 * POINTS[card] + card if card < PLAIN else card % 16 - 16 for card in range(64)]
NUMBERS = {
    trump: {
        card: 16 * ((SUITS.index(card[1]) - SUITS.index(trump)) % 4) + RANKS.index(card[0]) + 1
        for card in PACK[:-1]
    }
    | {"JK": 0}
    for trump in SUITS
}


def choose(game: Json) -> Json:
    me, view, actions = game["you"], game["view"], game["legal_actions"]
    if len(actions) == 1:
        return actions[0]
    deals = sample(view, me)
    if view["phase"] == "play":
        number = NUMBERS[view["trump"]]
        actions = sorted(actions, key=lambda it: COST[number[it["card"]]])
        hands = numbered(deals, view["trump"])
        return max(actions, key=lambda it: lead(view, me, outcomes(view, me, hands, it)))
    suits = [it for it in SUITS if any(NUMBERS[it][card] < PLAIN for card in view["hands"][me])]
    results = {suit: outcomes(view, me, numbered(deals, suit)) for suit in suits}
    if view["phase"] == "trump":
        return max(actions, key=lambda it: lead(view, me, results[it["suit"]]))
    side, is_dealer = view["side_of"][me], me == view["dealer"]
    needed = round(DEALS * (SURE_ENOUGH_AS_DEALER if is_dealer else SURE_ENOUGH))
    limit = max(sorted(won[side] for won in its)[-needed] for its in results.values())
    sound = [it for it in actions if it["type"] == "bid" and it["points"] <= limit]
    bidders = [view["side_of"][it["seat"]] for it in view["bids"] if it["points"]]
    if not sound or (is_dealer and bidders[-1:] == [side]):
        return actions[0]  # This is a pass, or the least bid of a dealer who has to bid.
    return sound[0] if is_dealer else sound[-1]


def sample(view: Json, me: int) -> list[list[list[str]]]:
    """Deal the unseen cards `DEALS` times, giving no seat a suit that it has shown to lack."""
    hands, number = view["hands"], NUMBERS[view["trump"] or "S"]
    tricks = [(it["leader"], it["cards"]) for it in view["tricks"]]
    if view["trick"]:
        tricks.append((view["trick"][0]["seat"], [it["card"] for it in view["trick"]]))
    seen, lacks = set(hands[me]), defaultdict(set)
    for leader, cards in tricks:
        seen.update(cards)
        led = number[cards[0]] // 16
        for seat, card in enumerate(cards, leader):
            if number[card] // 16 not in (led, 0):
                lacks[seat % len(hands)] |= {led, 0}
    others = [seat for seat in range(len(hands)) if seat != me]
    others.sort(key=lambda seat: -len(lacks[seat]))
    unseen, deals = [card for card in PACK if card not in seen], []
    allowed = {
        seat: [it for it in unseen if number[it] // 16 not in lacks[seat]] for seat in others
    }
    while len(deals) < DEALS:
        deal, dealt = list(hands), set[str]()
        for seat in others:
            pool = list(filterfalse(dealt.__contains__, allowed[seat]))
            if len(pool) < len(hands[seat]):
                break
            deal[seat] = random.sample(pool, len(hands[seat]))
            dealt.update(deal[seat])
        else:
            deals.append(deal)
    return deals


def numbered(deals: list[list[list[str]]], trump: str) -> list[list[Hand]]:
    number = NUMBERS[trump].__getitem__
    return [[sorted(map(number, hand)) for hand in deal] for deal in deals]


def outcomes(
    view: Json, me: int, deals: list[list[Hand]], play: Json | None = None
) -> list[list[int]]:
    """Return each deal's points per side after `play`, or with none if this seat is the bidder."""
    number, results = NUMBERS[view["trump"] or "S"], []
    gone = {number[card] for trick in view["tricks"] for card in trick["cards"]}
    unplayed = [card for card in range(14) if card not in gone]
    trick = [number[it["card"]] for it in [*view["trick"], play]] if play else []
    leader = view["trick"][0]["seat"] if view["trick"] else me
    for deal in deals:
        hands = list(map(list.copy, deal))
        if play:
            hands[me].remove(trick[-1])
        results.append(play_out(hands, view["side_of"], [*view["won"]], leader, trick, unplayed[:]))
    return results


def lead(view: Json, me: int, results: list[list[int]]) -> float:
    """Sum, over the results, what this seat's side scores less what the average other side does."""
    side_of, contract, total = view["side_of"], view["contract"], 0.0
    bidder, ours = side_of[contract["bidder"]], side_of[me]
    for won in results:
        scores = won[:]
        scores[bidder] *= 1 if won[bidder] >= contract["bid"] else -1
        total += scores.pop(ours) - sum(scores) / len(scores)
    return total


def play_out(
    hands: list[Hand], side_of: list[int], won: list[int], leader: int, trick: Hand, unplayed: Hand
) -> list[int]:
    """Finish a round whose current trick begins with `trick`, and add its points to `won`."""
    seats = len(hands)
    left = sum(map(POINTS.__getitem__, chain(trick, *hands)))
    while left:
        best = led = winner = stake = 0
        for place in range(seats):
            seat = (leader + place) % seats
            if place < len(trick):
                card = trick[place]
            elif place:
                is_ours, is_last = side_of[winner] == side_of[seat], place == seats - 1
                card = follow(hands[seat], led, best, stake, is_ours, is_last, unplayed[-1:])
                hands[seat].remove(card)
            else:
                hands[seat].remove(card := open_trick(hands[seat], unplayed))
            if not place or beats(card, best):
                best, winner, led = card, seat, led if place else card // 16
            if card < PLAIN:
                stake += POINTS[card]
                unplayed.remove(card)
        won[side_of[winner]] += stake
        leader, trick, left = winner, [], left - stake
        armed = {side_of[seat] for seat, hand in enumerate(hands) if hand and hand[0] < PLAIN}
        if len(armed) == 1:  # The only side with trumps takes every point that is left.
            won[armed.pop()] += left
            break
    return won


def beats(card: int, best: int) -> bool:
    return card > best if card // 16 == best // 16 else card < PLAIN


def open_trick(hand: Hand, unplayed: Hand) -> int:
    """Lead the top trump, or else the highest plain card, or else the cheapest trump."""
    if unplayed[-1] in hand:
        return unplayed[-1]
    if hand[-1] >= PLAIN and len(unplayed) < 14:  # The round's first lead has to be a trump.
        return max([card for card in hand if card >= PLAIN], key=COST.__getitem__)
    return min([card for card in hand if card < PLAIN], key=COST.__getitem__)


def follow(
    hand: Hand, led: int, best: int, stake: int, is_ours: bool, is_last: bool, top: Hand
) -> int:
    """Put points on a trick that is safe, fight for one that has points, and else play cheaply."""
    if hand[0] >= PLAIN and not led:
        return min(hand, key=COST.__getitem__)
    legal = [card for card in hand if card < PLAIN or card // 16 == led] or hand
    if len(legal) == 1:
        return legal[0]
    is_safe = is_ours and (is_last or (best < PLAIN and [best] > top))
    useful = legal if is_safe else [card for card in legal if beats(card, best)]
    if useful and (is_safe or is_last) and POINTS[dearest := max(useful, key=COST.__getitem__)]:
        return dearest
    if useful and stake and not is_safe:
        return useful[0] if is_last else useful[-1]
    return min(legal, key=COST.__getitem__)
