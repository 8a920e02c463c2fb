"""Snoozer's rules in words, for one table."""

from tailcut_domain.snoozer.options import SnoozerOptions

_FAILED_BID = {
    "lose_won": "subtracts the points that it captured",
    "lose_bid": "subtracts the bid",
    "score_nothing": "scores nothing",
}


def rulebook(options: SnoozerOptions, seats: int) -> str:
    sides = (
        "Four play in two teams, with partners opposite."
        if options.teams
        else f"Each of the {seats} players is a side."
    )
    deal = (
        "All 53 cards are shared out."
        if options.full_deal
        else "Everyone gets six of the 53 cards. The rest stay unseen."
    )
    void = (
        "If you lack that suit you must play a trump, and only with neither may you play any card."
        if options.void_must_trump
        else "If you lack that suit you may play any card."
    )
    steps = [
        f"**Deal.** {deal} The deal moves one seat to the left each round.",
        "**Bid.** From the dealer's left, everyone speaks once: pass, or bid more points than the "
        "best bid so far, from 1 to 36. The dealer goes last, need only match it, and must bid if "
        "nobody else has. The top bid is the **contract**: the points that its side must take.",
        "**Call trumps.** The top bidder chooses a suit that they hold, or any with the joker.",
        *([_discarding(options)] if options.full_deal else []),
        "**Play six tricks.** The bidder opens with a trump. Answer a trump with a trump if you "
        f"can. Answer another suit with that suit or a trump, as you like. {void} The best trump "
        "takes the trick, or else the best card of the suit led. Its winner leads any card next.",
        "**Score.** Each side adds the points in its tricks. But if the bidder's side has fewer "
        f"than the bid, it {_FAILED_BID[options.failed_bid]}. A total can go below zero.",
    ]
    numbered = "\n".join(f"{number}. {step}" for number, step in enumerate(steps, 1))
    return f"""\
Promise points, pick the trump suit, and then try to capture its scoring cards. \
The first side to reach {options.target} wins. {sides}

## Tricks and trumps

A **trick** is one card from each player, in turn. Whoever plays first **leads**, and the suit of \
that card is the suit led. The highest card of that suit takes the trick, and every point in it.

In each round one suit is **trumps**, and the joker belongs to it. Any trump beats every card of \
the other suits, so a trick with trumps in it goes to the highest of them.

## What scores

Eight trumps carry 36 points between them. Only these score, and only if they are played.

| Trump | A | 2 | J | 10 | 3 | 5 | 9 | Joker |
|---|---|---|---|---|---|---|---|---|
| Points | 1 | 1 | 1 | 1 | 3 | 5 | 9 | 15 |

Cards rank from the ace down to the 2. The joker is worth 15 points, but it is the weakest trump: \
even the 2 of trumps beats it.

## A round

{numbered}

## The end

The game ends with the round that takes a side to {options.target} or more. If it takes several \
there, its point cards are counted again, one at a time in the order shown above, and whoever gets \
there first wins. The cards of a side that failed its bid are passed over.

If nobody has won by the end of round {options.max_rounds}, the highest total wins, and level \
sides share the win.
"""


def _discarding(options: SnoozerOptions) -> str:
    last = " A point card may go only when no other card can." if options.keep_point_cards else ""
    return f"**Discard.** Everyone throws away all but six cards. The bidder keeps a trump.{last}"
