"""`tailcut abort`."""

import click

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import fold
from tailcut_service.cli.options import database_option, opened
from tailcut_service.clock import now
from tailcut_service.store import rows
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.log import no_such_game
from tailcut_service.store.store import Store


@click.command("abort")
@click.argument("game")
@database_option
def command(game: str, database: str) -> None:
    """End a game that is stuck, with no winner. That reveals its seed, so it can be audited.

    A server may be running meanwhile.
    """
    with opened(database) as store:
        version = _abort(store, game)
    click.echo(f"Aborted {game} at version {version}.")


def _abort(store: Store, game_id: str) -> int:
    if not could_be_id(game_id):
        raise no_such_game()
    game = store.log.game(game_id)
    table = game.folded()
    while True:
        draft = Draft(table, game.seed, now())
        draft.append(seating.abort(table, game.seed))
        if not store.log.append([rows.encode(game_id, draft.records, game.seed)]).lost:
            return draft.table.version
        table = fold(table, rows.decode(table.ruleset, store.log.read(game_id, table.version)))
