"""A game in mid-play, made without a server."""

import secrets
from collections.abc import Sequence

from tailcut_domain.chance import SEED_BYTES
from tailcut_domain.messages import Action
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import Table
from tailcut_service.runtime.clock import now
from tailcut_service.store.ids import new_game_id, new_player_id


def game_in_play(players: Sequence[str] = (), moves: int = 46) -> Draft:
    """Return a game of Snoozer in play, by default three tricks into the second round."""
    creator, *others = players or [new_player_id() for _ in range(4)]
    draft = Draft.new_game(
        new_game_id(),
        RULESETS.find("snoozer"),
        ["me", "open", "open", "open"],
        creator=creator,
        seed=secrets.token_bytes(SEED_BYTES),
        now=now(),
    )
    for player in others:
        draft.append(seating.join(draft.table, player, None, ""))
    for _ in range(moves):
        draft.append(play.act(draft.table, *next_move(draft.table), draft.seed))
    return draft


def next_move(table: Table) -> tuple[int, Action]:
    seat = table.turn[0]
    return seat, table.ruleset.legal(table.state, seat)[0]
