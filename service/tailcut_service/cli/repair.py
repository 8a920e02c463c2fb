"""`tailcut repair`."""

from collections.abc import Sequence

import click

from tailcut_domain.refusal import invalid
from tailcut_service.archive.repair import repair, rows_from_export
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import say
from tailcut_service.cli.paths import LOCATION
from tailcut_service.cli.rebuild import rebuild_all
from tailcut_service.followers.follower import catch_up
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.log import no_such_game
from tailcut_service.store.store import Store
from tailcut_service.transparency.sequencer import Sequencer


@click.command("repair")
@click.argument("game")
@files_argument
@click.option(
    "--backup", type=LOCATION, metavar="PATH|URL", help="Take the game from this database instead."
)
@click.option("--no-rebuild", is_flag=True, help="Leave lists and statistics for a later rebuild.")
@database_option
def command(
    game: str, files: Sequence[str], backup: str | None, no_rebuild: bool, database: str
) -> None:
    """Put an ended game right from a FILE of exports or from a backup.

    The copy must be the one that the public log has. Servers may keep running. Lists, statistics
    and ratings are then rebuilt, since they may have left the game out.
    """
    if bool(files) == (backup is not None):
        raise click.UsageError("Give either files of exports or --backup.")
    with opened(database) as store:
        if not could_be_id(game):
            raise no_such_game()
        for _ in catch_up(store, Sequencer()):
            pass
        sound = _from_files(store, game, files) if backup is None else _from_backup(game, backup)
        if not repair(store, game, sound):
            say(f"{game} is sound, and has been left as it is.")
            return
        say(f"Repaired {game}, which has {len(sound):,} records.")
        if backup is None:
            say(
                "An export has no idempotency keys and names no tournament, so if the damage took "
                "those, repair the game again with --backup."
            )
        if not no_rebuild:
            rebuild_all(store)


def _from_backup(game_id: str, backup: str) -> Sequence[bytes]:
    with opened(backup, read_only=True) as store:
        if not (stored := store.log.read(game_id)):
            raise invalid(f"The backup has no game {game_id}.")
        if not store.log.decode(game_id, stored).folded().ended:
            raise invalid(f"The backup is from before the end of {game_id}.")
        return stored


def _from_files(store: Store, game_id: str, files: Sequence[str]) -> Sequence[bytes]:
    for export, _ in Inputs(files).games():
        if export.id == game_id:
            return rows_from_export(store, export)
    raise invalid(f"No export of {game_id} was found in those files.")
