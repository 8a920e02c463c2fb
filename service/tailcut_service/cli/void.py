"""`tailcut void`."""

from collections.abc import Sequence

import click

from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.rebuild import finish_rebuilds
from tailcut_service.cli.rulings import reason_option, rule_and_say
from tailcut_service.rulings.judge import game_subject


@click.command("void")
@click.argument("games", metavar="GAME...", nargs=-1, required=True)
@click.option("--undo", is_flag=True, help="Let the games count again.")
@reason_option
@database_option
def command(games: Sequence[str], undo: bool, reason: str, database: str) -> None:
    """Take ended games out of statistics, ratings and the dataset.

    They keep their records, replays and proofs, and the ruling is entered in the public log.
    Servers may keep running.
    """
    with opened(database) as store:
        subjects = [game_subject(store, it) for it in dict.fromkeys(map(str.strip, games))]
        rule_and_say(store, "restored" if undo else "voided", subjects, reason)
        finish_rebuilds(store)
