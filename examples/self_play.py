"""A Dragon's Tail bot in seat 0 against the built-in random bots, with no server."""

from typing import Any

from tailcut_domain import Match

GAMES = 200


def choose(game: dict[str, Any]) -> Any:
    """Cut if possible, or else lay as many cards as possible. It works on the HTTP API too."""
    return max(
        game["legal_actions"],
        key=lambda action: (action["type"] == "cut", len(action.get("cards", []))),
    )


def wins(seed: str) -> bool:
    match = Match("dragons_tail", seats=4, seed=seed)
    while not (outcome := match.outcome):
        seat = match.turn[0]
        action = choose(match.game(seat)) if seat == 0 else match.bot_action(seat, "random")
        match.act(seat, action)
    return 0 in outcome["winners"]


if __name__ == "__main__":
    print(f"Won {sum(wins(str(number)) for number in range(GAMES))} of {GAMES} games.")
