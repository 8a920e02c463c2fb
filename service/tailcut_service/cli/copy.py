"""`tailcut copy`."""

import signal

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.paths import LOCATION
from tailcut_service.cli.progress import progress
from tailcut_service.store.copy import copy


@click.command("copy")
@database_option
@click.option(
    "--to",
    required=True,
    type=LOCATION,
    metavar="PATH|URL",
    help="A new SQLite file's path, or the postgresql:// URL of a database with no tables.",
)
def command(database: str, to: str) -> None:
    """Copy everything, players and live games too: a backup, or a move to another database.

    A server may be running meanwhile; the copy shows one moment. If it fails or is interrupted,
    the target is left as it was.
    """
    signal.signal(signal.SIGTERM, signal.default_int_handler)  # So that it tidies up.
    with (
        opened(database, read_only=True) as store,
        progress("Copying", store.log.head()) as advance,
    ):
        copied = copy(store, to, advance)
    click.echo(
        f"Copied to {copied.target}. Players: {copied.players:,}. Games: {copied.games:,}. "
        f"Records: {copied.records:,}."
    )
