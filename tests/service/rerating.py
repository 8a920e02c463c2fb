"""Ratings, worked out again as docs/statistics.md describes them."""

import math
from collections import Counter, defaultdict
from itertools import product

from openskill.models import PlackettLuce

AUTOMATIC = {"TrickWon", "CardDrawn", "PlayerJoined", "PlayerLeft", "PlayerReturned"}
# Each rated table's seats and options that are not the defaults, with how often its Dragons win.
_RATED = {
    "snoozer": {
        (4, ""): 0,
        (4, "full_deal"): 0,
        (4, "teams"): 0,
        (5, ""): 0,
        (6, ""): 0,
        (7, ""): 0,
    },
    "dragons_tail": {(3, ""): 0.51, (4, ""): 0.18, (6, ""): 0.2},
}


def rate(history, results, events, absent):
    pasts = [history[it["ruleset"], it["player"]] for it in results]
    before = [(it[-1]["mu"], it[-1]["sigma"]) if it else (25, 25 / 3) for it in pasts]
    for seat, result in enumerate(results):
        before[seat] = (25, 1) if result["player"].startswith("bot:") else before[seat]
    odds = rated_odds(events[0], [it["player"] for it in results])
    after = None if odds is None else _updated(results, before, odds)
    moves, own = moves_by_seat(events)
    losers = [seat for seat, result in enumerate(results) if not result["won"]]
    surrender, fought = events[-1]["reason"] == "surrender", sum(own[it] for it in losers)
    contested = fought >= (15 if surrender else 4) * len(losers)
    long_enough = sum(moves[it] for it in losers) >= 4 * len(losers)
    contested &= 2 * fought >= sum(moves[it] for it in losers)
    for seat, (result, past, (mu, sigma)) in enumerate(zip(results, pasts, before, strict=True)):
        present = seat not in absent and own[seat] >= 0.8 * moves[seat]
        counts = contested and present if result["won"] else long_enough or surrender or not present
        if rated := bool(after and counts):
            ceiling = math.inf if result["won"] else mu + 3 * (after[seat][1] - sigma) - 1e-9
            mu, sigma = min(after[seat][0], ceiling), after[seat][1]
        if not result["player"].startswith("bot:"):
            entry = {key: result[key] for key in ("game", "ended_at", "won")}
            skill = {"mu": mu, "sigma": sigma, "rating": mu - 3 * sigma}
            past.append(entry | skill | {"games": len(past) + 1, "rated": rated})


def changed_options(setup):
    seats = setup["seats"]
    defaults = {"teams": seats == 4, "full_deal": False, "target": 100, "failed_bid": "lose_won"}
    defaults |= {"void_must_trump": True, "keep_point_cards": False, "max_rounds": 100}
    defaults |= {"dragons": max(1, (seats - 1) // 2), "decks": 1 + (seats > 5), "jokers": True}
    defaults |= {"ace_high": False, "max_turns": 2000}
    return " ".join(name for name, it in setup["options"].items() if it != defaults.get(name))


def rated_odds(setup, players):
    """None if the table is not rated."""
    if {"bot:random", "bot:search"}.isdisjoint(players):
        return _RATED.get(setup["ruleset"], {}).get((setup["seats"], changed_options(setup)))
    return None


def _updated(results, before, odds):
    model, sides, after = PlackettLuce(), defaultdict(list), list(before)
    for seat, result in enumerate(results):
        sides[result["side"]].append(seat)
    won, lost = ([s for s in sides.values() if results[s[0]]["won"] is it] for it in (True, False))
    for pair in product(won, lost):
        scale = math.sqrt(sum(before[it][1] ** 2 for it in pair[0] + pair[1]) + 2 * model.beta**2)
        teams = []
        for side in pair:
            edge = (
                scale * math.log(odds / (1 - odds)) if results[side[0]]["role"] == "dragon" else 0
            )
            teams.append(
                [model.rating(before[it][0] - 25 + edge / len(side), before[it][1]) for it in side]
            )
        given, weight = [[(it.mu, it.sigma) for it in team] for team in teams], 2 / len(sides)
        for parts in zip(pair, given, model.rate(teams), strict=True):
            for seat, (mu, sigma), new in zip(*parts, strict=True):
                surer = (new.sigma / sigma) ** weight
                after[seat] = after[seat][0] + weight * (new.mu - mu), after[seat][1] * surer
    return after


def moves_by_seat(events):
    """Each seat's moves, and those of them that no stand-in made."""
    moves, own, away, late = Counter(), Counter(), set(), set()
    for event in events:
        kind, seat = event["type"], event.get("seat")
        if kind in ("BotTookOver", "TurnTimedOut"):
            (away if kind == "BotTookOver" else late).add(seat)
        elif kind == "PlayerReturned":
            away.remove(seat)
        elif seat is not None and kind not in AUTOMATIC:
            moves[seat] += 1
            own[seat] += seat not in away | late
            late.discard(seat)
    return moves, own
