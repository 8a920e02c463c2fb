"""`tailcut export`."""

import click

from tailcut_service.archive.exporting import ended_games, export_json
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import FAILED, emit, say
from tailcut_service.cli.progress import progress
from tailcut_service.store.errors import StoreError, Unavailable


@click.command("export")
@database_option
def command(database: str) -> None:
    """Print every ended game as JSON Lines, in the order of ending.

    Unlisted games are included. Tokens and unfinished games are not: `tailcut copy` has those.
    """
    damaged = False
    with opened(database) as store, progress("Exporting") as advance:
        for game_id in ended_games(store, unlisted=True):
            try:
                emit(export_json(store, game_id))
            except Unavailable:
                raise
            except StoreError as unreadable:
                damaged = True
                say(f"{unreadable} It is left out.", err=True)
            advance(0)
    click.get_current_context().exit(FAILED * damaged)
