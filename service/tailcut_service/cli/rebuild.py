"""`tailcut rebuild`."""

import logging
import time

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import say
from tailcut_service.cli.progress import progress
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.projector import Projector
from tailcut_service.runtime import damage, logs
from tailcut_service.transparency.sequencing import enter_some


@click.command("rebuild")
@database_option
def command(database: str) -> None:
    """Rebuild game lists, statistics and ratings from the log.

    Servers may keep running: they answer from the old tables until the new ones are complete.
    If it is interrupted, run it again and it carries on.
    """
    logs.log.addHandler(logging.NullHandler())  # Damaged games are named below.
    with (
        opened(database) as store,
        progress("Rebuilding", store.log.head(), count_games=False) as advance,
    ):
        store.log.analyze()
        while enter_some(store)[1]:  # The tree is never rebuilt, but may have a backlog.
            advance(0)
        rebuilds = {model.name: Projector(store, model).rebuild() for model in READ_MODELS}
        reached, shown, started = dict.fromkeys(rebuilds, 0), 0, time.monotonic()
        # The models keep abreast, so that a game is read once for them all.
        while reached:
            name = min(reached, key=reached.__getitem__)
            advance(reached[name] - shown)
            shown = reached[name]
            if (position := next(rebuilds[name], None)) is None:
                del reached[name]
                say(f"Rebuilt {name} in {time.monotonic() - started:.1f} s.")
            else:
                reached[name] = position
    if damage.found:
        say(f"Set aside as damaged: {', '.join(sorted(damage.found))}.", err=True)
