"""Simulated games as a database stores them, with users' own bots seated as players."""

from collections import Counter
from collections.abc import Mapping, Sequence
from typing import NamedTuple

from tailcut_domain.messages import Action
from tailcut_domain.table import play
from tailcut_domain.table.records import canonical
from tailcut_domain.table.state import is_bot
from tailcut_projections.story.words import printable
from tailcut_service.simulation.own_bots import identity
from tailcut_service.simulation.plan import Plan
from tailcut_service.store import ids
from tailcut_service.store.names import LONGEST_NAME
from tailcut_service.store.writes import Write


class StoredGame(NamedTuple):
    """A game's rows, and the names of the players who stand for users' own bots in it."""

    write: Write
    names: Mapping[str, str]


def game_id(secret: bytes, plan: Plan, number: int, details: bytes = b"") -> str:
    """Return the id of a plan's game in the database that has this secret.

    One database gives a game one id, so a second run adds nothing. Two databases give it two,
    since their copies differ in their times, and one may be imported into the other.
    """
    key = f"simulate/{canonical(plan).decode()}/{number}{details.decode()}"
    return ids.derived_game_id(secret, key)


def with_own_players(
    secret: bytes, plan: Plan, number: int, moves: Sequence[tuple[int, Action]]
) -> StoredGame:
    """Play a game's moves again, at a table where each of a user's bots is a player.

    A user's bot can change from run to run, so the moves are part of the game's id.
    """
    seats, names, seated = [], {}, Counter[str]()
    for bot in plan.seating(number):
        if is_bot(bot):
            seats.append(bot)
            continue
        # A player holds one seat of a game, so a bot's second seat is a second player's.
        seated[who := identity(bot)] += 1
        player = ids.derived_game_id(secret, f"own bot/{who!a}/{seated[who]}")
        seats.append(player := f"p_{player[-16:]}")
        copy = f" ({seated[who]})" if seated[who] > 1 else ""
        names[player] = (printable(bot) + copy)[-LONGEST_NAME:]
    draft = plan.deal(number, seats, game_id(secret, plan, number, canonical([seats, moves])))
    for seat, action in moves:
        draft.append(play.bot_move(draft.table, seat, draft.seed, action))
    return StoredGame(Write.of(draft).as_packed(), names)
