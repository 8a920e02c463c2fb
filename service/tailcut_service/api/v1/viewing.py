"""Showing a game to whoever asks."""

from typing import Annotated

from msgspec import Meta

from tailcut_domain.seats import VIEWER_PATTERN, Viewer, read_viewer
from tailcut_domain.table.state import Table
from tailcut_projections.game import Game, game_for, viewer_for
from tailcut_service.api.call import Call

ViewerName = Annotated[
    str,
    Meta(
        pattern=VIEWER_PATTERN,
        description="Whose eyes to use: a seat's number, `spectator` or `all`. By default the "
        "caller's seat, or else spectator. Other seats and `all` open when the game has ended.",
        examples=["spectator"],
    ),
]


def viewer_of(call: Call, table: Table, name: str | None = None) -> Viewer:
    return viewer_for(table, call.player_id, None if name is None else read_viewer(name))


async def shown(call: Call, table: Table, viewer: Viewer | None = None) -> Game:
    """The game through the viewer's eyes, which are the caller's own unless given."""
    names = await call.service.roster.names([chair.player for chair in table.chairs])
    return game_for(table, viewer_of(call, table) if viewer is None else viewer, names)
