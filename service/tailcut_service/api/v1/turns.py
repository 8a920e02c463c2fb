"""The games that are waiting for a player."""

from collections.abc import Sequence
from typing import cast

import msgspec
from litestar.di import NamedDependency
from msgspec import Raw

from tailcut_domain.table.clock import awaited_players
from tailcut_domain.table.state import Table
from tailcut_projections.game import Game, game_for, viewer_for
from tailcut_service.api.http.context import RequestContext
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import Key, Page, Paged, page_of, read_cursor
from tailcut_service.api.http.queries import Wait
from tailcut_service.api.http.waits import Waits, hold
from tailcut_service.games.repository import GameRepository
from tailcut_service.runtime import damage
from tailcut_service.runtime.fair_queue import Readers
from tailcut_service.store.database import Topic
from tailcut_service.store.errors import Damaged, NewerRelease
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Turn


class TurnsQuery(Paged, kw_only=True):
    wait: Wait = 0


@operation("GET", "/me/turns", tag="Players", needs_token=True)
async def list_my_turns(
    request: RequestContext,
    query: TurnsQuery,
    games: NamedDependency[GameRepository],
    readers: NamedDependency[Readers],
    waits: NamedDependency[Waits],
) -> Page[Game]:
    """List the games in which it is my turn, the most urgent first.

    `wait` holds an empty reply until there is one.
    """
    me, after = request.player.id, read_cursor(query.cursor, tuple[Key, Key]) or ("", "")

    async def look() -> Page[Table]:
        turns = await readers.small.run(_turns, me, after, query.limit + 1)
        page = page_of(turns, query.limit, lambda turn: (turn.deadline, turn.game))
        tables = await _load(games, page.items)
        # Play may have gone on while those were being loaded.
        return Page([it for it in tables if it.seat_of(me) in awaited_players(it)], page.next)

    page = await look()
    if query.wait and not (page.items or page.next):
        with waits.open(Topic("player", me), "long_poll") as subscription:
            page = await hold(request, subscription, query.wait, look, lambda it: it.items)
    shown = await readers.small.run(_show, page.items, me) if page.items else []
    return Page(cast(list[Game], shown), page.next)


async def _load(games: GameRepository, turns: Sequence[Turn]) -> list[Table]:
    tables = []
    for turn in turns:
        try:
            tables.append((await games.get(turn.game, turn.version)).table)
        except Damaged as found:
            damage.report(found)
        except NewerRelease:
            continue  # A server of that release lists it.
    return tables


def _turns(store: Store, player: str, after: tuple[str, str], limit: int) -> list[Turn]:
    return store.live_games.turns_of(player, after, limit)


def _show(store: Store, tables: Sequence[Table], player: str) -> list[Raw]:
    seated = store.players.profiles({it.player or "" for table in tables for it in table.chairs})
    tables = [store.sanctions.applied_to(it) if it.notes.tag else it for it in tables]
    return [Raw(msgspec.json.encode(game_for(it, viewer_for(it, player), seated))) for it in tables]


ROUTES = [list_my_turns]
