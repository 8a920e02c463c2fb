"""`tailcut rebuild`."""

import time
from collections.abc import Iterator
from functools import partial

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import say
from tailcut_service.cli.progress import Advance, progress
from tailcut_service.followers.follower import catch_up, rewind, rewind_those_ahead
from tailcut_service.readmodels.generations import current_generations
from tailcut_service.readmodels.models import READ_MODELS
from tailcut_service.readmodels.rebuilding import finish, rebuild
from tailcut_service.rulings.enforcer import Enforcer
from tailcut_service.runtime import damage, logs
from tailcut_service.store.database import LOG_LOCK
from tailcut_service.store.derived import fill_derived_tables
from tailcut_service.store.rulings import Cases
from tailcut_service.store.store import Store
from tailcut_service.transparency.sequencer import Sequencer


@click.command("rebuild")
@database_option
def command(database: str) -> None:
    """Rebuild game lists, statistics and ratings from the log.

    Servers may keep running: they answer from the old tables until the new ones are complete.
    If it is interrupted, run it again and it carries on.
    """
    with opened(database) as store:
        rebuild_all(store)


def rebuild_all(store: Store) -> None:
    """Fill everything that follows from the log afresh, and say what was done."""
    with logs.captured(), progress("Rebuilding", store.log.head(), count_games=False) as advance:
        store.log.analyze()
        without_appends = partial(store.database.transaction, LOG_LOCK)
        fill_derived_tables(store.database.snapshot, without_appends, store.registry)
        rewind(store, Sequencer())  # The tree is never rebuilt, but it gets whatever it lacks.
        rewind_those_ahead(store)
        for follower in (Sequencer(), Enforcer(Cases(store.recorder))):
            for _ in catch_up(store, follower):
                advance(0)
        _keep_abreast({model.name: rebuild(store, model) for model in READ_MODELS}, advance)
    if damage.found:
        say(f"Set aside as damaged: {', '.join(sorted(damage.found))}.", err=True)


def finish_rebuilds(store: Store) -> None:
    """Fill the generations that rulings have begun, and put them in use."""
    rebuilds = {
        model.name: finish(store, model, successors[-1])
        for model in READ_MODELS
        if (successors := [*current_generations(store.database, model)][1:])
    }
    with logs.captured(), progress("Recounting", store.log.head(), count_games=False) as advance:
        _keep_abreast(rebuilds, advance)


def _keep_abreast(rebuilds: dict[str, Iterator[int]], advance: Advance) -> None:
    """Run some rebuilds side by side, so that a game is read once for them all."""
    reached, shown, started = dict.fromkeys(rebuilds, 0), 0, time.monotonic()
    while reached:
        name = min(reached, key=reached.__getitem__)
        advance(reached[name] - shown)
        shown = reached[name]
        if (position := next(rebuilds[name], None)) is None:
            del reached[name]
            say(f"Rebuilt {name} in {time.monotonic() - started:.1f} s.")
        else:
            reached[name] = position
