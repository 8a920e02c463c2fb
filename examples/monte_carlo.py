"""A Snoozer bot that tries each card in deals that it cannot tell from the real one."""

from typing import Any

from tailcut_domain import Match

SAMPLES = 20


def choose(game: dict[str, Any], events: list[Any]) -> Any:
    me, actions = game["you"], game["legal_actions"]
    if game["view"]["phase"] != "play" or len(actions) == 1:
        return Match.sample(game, events, seed="").bot_action(me)
    samples = [Match.sample(game, events, seed=f"{len(events)}/{n}") for n in range(SAMPLES)]
    return max(actions, key=lambda action: sum(lead(it.copy(), game, action) for it in samples))


def lead(match: Match, game: dict[str, Any], action: Any) -> int:
    """Return our lead after the round, if the heuristic bot plays all the other cards."""
    me, view = game["you"], game["view"]
    match.act(me, action)
    for _ in range(sum(map(len, view["hands"])) - 1):
        seat = match.turn[0]
        match.act(seat, match.bot_action(seat))
    totals = match.game()["view"]["totals"]
    return int(totals.pop(view["side_of"][me]) - max(totals))
