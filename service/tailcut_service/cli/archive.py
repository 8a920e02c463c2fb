"""`tailcut archive`."""

import time

import click

from tailcut_projections.story.words import counted
from tailcut_service.archive.packer import REST_SECONDS, Packer
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import FAILED, say
from tailcut_service.cli.progress import progress
from tailcut_service.followers.follower import catch_up, rewind
from tailcut_service.runtime import logs
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store

_QUIET_SECONDS = 5
_GIVING_BACK = {
    "sqlite": "New games reuse the freed space. To shrink the file, stop the servers and run "
    "VACUUM on it, or use the file that tailcut copy makes.",
    "postgresql": "New games reuse the freed space after autovacuum. To shrink the indexes beside "
    "running servers, run REINDEX TABLE CONCURRENTLY stored_events. To give all the space back, "
    "stop the servers and run VACUUM FULL stored_events.",
}


@click.command("archive")
@database_option
def command(database: str) -> None:
    """Pack every ended game now, each into one row. Its records stay exactly as they are.

    Servers may keep running, and it is safe to interrupt. A game that is damaged, or is from a
    newer release, is named and left as it is, and the exit code is then 1.
    """
    with opened(database) as store, logs.captured() as left_alone:
        before = store.archive.count()
        _pack_all(store)
        packed, ended = store.archive.count(), store.log.ended_games()
        new = counted(packed - before, "game")
        say(f"Packed {new}. {packed:,} of {ended:,} ended games are packed.")
        say(_GIVING_BACK[store.database.dialect.name])
    for line in dict.fromkeys(left_alone):
        say(line, err=True)
    click.get_current_context().exit(FAILED * bool(left_alone))


def _pack_all(store: Store) -> None:
    """Go through the whole log, for games that were passed over, and rest while others play."""
    rewind(store, packer := Packer(delay_seconds=0))
    shown, head, moved_at = 0, store.log.head(), float("-inf")
    with progress("Packing", head, count_games=False) as advance:
        for reached in catch_up(store, packer, now()):
            advance(reached - shown)
            shown, earlier, head = reached, head, store.log.head()
            moved_at = moved_at if head == earlier else time.monotonic()
            if time.monotonic() - moved_at < _QUIET_SECONDS:
                time.sleep(REST_SECONDS)
