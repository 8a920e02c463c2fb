"""`tailcut rebuild`."""

import time

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.progress import progress
from tailcut_service.readmodels.editions import ReadModel
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.store.store import Store


@click.command("rebuild")
@database_option
def command(database: str) -> None:
    """Rebuild game lists, statistics and ratings from the log.

    Servers may keep running: they answer from the old tables until the new ones are complete.
    If it is interrupted, run it again and it carries on.
    """
    with opened(database) as store:
        for model in READ_MODELS:
            started = time.monotonic()
            _rebuild(store, model)
            click.echo(f"Rebuilt {model.name} in {time.monotonic() - started:.1f} s.")


def _rebuild(store: Store, model: ReadModel) -> None:
    reached = 0
    with progress(f"Rebuilding {model.name}", store.log.head(), count_games=False) as advance:

        def show(position: int) -> None:
            nonlocal reached
            advance(position - reached)
            reached = position

        Projector(store, model).rebuild(show)
