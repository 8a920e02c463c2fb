"""The `tailcut export` command."""

import click

from tailcut_projections.ascii_json import ascii_json
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import FAILED, emit, say
from tailcut_service.cli.progress import progress
from tailcut_service.exports.feed import endings, sound_export
from tailcut_service.store.errors import UnreadableGame


@click.command("export")
@database_option
def command(database: str) -> None:
    """Print every ended game as JSON Lines, in the order of ending.

    Unlisted games are included. Tokens and unfinished games are not: `tailcut copy` has those.
    """
    left_out = False
    with opened(database, read_only=True) as store, progress("Exporting") as advance:
        for ending in endings(store):
            try:
                emit(ascii_json(sound_export(store, ending)))
            except UnreadableGame as unreadable:
                left_out = True
                say(f"{unreadable} It is left out.", err=True)
            advance(0)
    click.get_current_context().exit(FAILED * left_out)
