"""`tailcut abort`."""

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.exports.abort import abort


@click.command("abort")
@click.argument("game")
@database_option
def command(game: str, database: str) -> None:
    """End a game that is stuck, with no winner. That reveals its seed, so it can be audited.

    A server may be running meanwhile.
    """
    with opened(database) as store:
        version = abort(store, game)
    click.echo(f"Aborted {game} at version {version}.")
