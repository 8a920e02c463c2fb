"""The `tailcut import` command."""

from collections import Counter
from collections.abc import Sequence
from contextlib import ExitStack
from functools import cache

import click

from tailcut_projections.story.words import counted
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import say
from tailcut_service.cli.progress import progress
from tailcut_service.cli.rebuild import finish_rebuilds
from tailcut_service.exports.imports import import_game
from tailcut_service.rulings.judge import void_as_imported


@click.command("import")
@files_argument
@database_option
def command(files: Sequence[str], database: str) -> None:
    """Verify exported games and store them. A server may be running meanwhile.

    A FILE of - is standard input. Games that are already there are skipped, so it is safe to run
    again. Exits with 1 if a game is refused, and with 2 if a file cannot be read.
    """
    inputs, results = Inputs(files), Counter[str]()
    void: dict[str, None] = {}
    with ExitStack() as stack, progress("Importing", inputs.size()) as advance:
        # Opened at the first game, so that a mistyped file name creates no database.
        store = cache(lambda: stack.enter_context(opened(database, create=True)))
        for export, place in inputs.games(advance):
            result, remark = import_game(store(), export)
            results[result] += 1
            if remark:
                say(f"{place}: {result} {export.id[:64]}. {remark}", err=True)
            if export.voided is True and result != "refused":
                void[export.id] = None
        if void and (voided := void_as_imported(store(), void)):
            finish_rebuilds(store())
            say(f"Voided {counted(voided, 'game')}, as marked in the exports.")
    say(
        f"{results['imported']:,} imported, {results['skipped']:,} skipped as already there, "
        f"{results['refused']:,} refused."
    )
    inputs.exit(failed=results["refused"] > 0)
