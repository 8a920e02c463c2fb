"""`tailcut simulate`"""

from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext

import click

from tailcut_domain.refusal import Refusal
from tailcut_projections.story.words import printable
from tailcut_service.cli.options import jobs_option, opened, printable_text, ruleset_options
from tailcut_service.cli.output import say
from tailcut_service.cli.progress import progress
from tailcut_service.simulation.own_bots import BotError, is_own
from tailcut_service.simulation.plan import Plan
from tailcut_service.simulation.runner import simulate
from tailcut_service.simulation.summary import Summary
from tailcut_service.store.bulk import BulkAppender


@click.command("simulate")
@click.argument("ruleset")
@click.option("--games", type=click.IntRange(1, 10**9), default=1000, show_default=True)
@click.option("--seats", type=int, default=4, show_default=True)
@ruleset_options
@click.option(
    "--bots",
    default="",
    metavar="LIST",
    help="Bots from seat 0, repeated round the table, as in heuristic,random; or by role, "
    "as in dragon=random,peasant=heuristic. One of your own is FILE.py:FUNCTION.  "
    "[default: heuristic]",
)
@click.option(
    "--duplicate",
    is_flag=True,
    help="Play each deal again with the bots in each other's seats. Each playing is a game.",
)
@click.option(
    "--seed",
    default="0",
    show_default=True,
    callback=printable_text,
    help="Any text. The same seed gives the same games, whatever the number of jobs.",
)
@jobs_option
# Not TAILCUT_DATABASE: a variable that was set for the server must not fill its statistics.
@click.option(
    "--database",
    metavar="PATH|URL",
    help="Store the games here as finished public games, which count in its statistics.",
)
def command(
    ruleset: str,
    games: int,
    seats: int,
    options: dict[str, object],
    bots: str,
    duplicate: bool,
    seed: str,
    jobs: int,
    database: str | None,
) -> None:
    """Let bots play each other, and print who won and how long it took.

    RULESET is snoozer or dragons_tail.
    """
    names = [name.strip() for name in bots.split(",")] if bots else []
    try:
        plan = Plan.settle(ruleset, seats, options, names, seed, duplicate=duplicate)
    except Refusal as refusal:
        raise click.UsageError(refusal.detail) from None
    if database is not None and any(map(is_own, plan.bots)):
        raise click.UsageError(
            "Only built-in bots' games can be stored. Use tailcut bot for yours."
        )
    games += -games % plan.turns
    summary = Summary(plan)
    with (
        nullcontext() if database is None else opened(database, create=True) as store,
        closing(simulate(plan, games, jobs, store.secret if store else None)) as played,
        progress("Playing", games) as advance,
    ):
        appender = BulkAppender(store.log) if store else None
        try:
            for game in played:
                summary.add(game)
                if appender and game.write:
                    appender.add(game.write)
                advance(1)
        except BotError as error:
            for line in error.trace.splitlines():
                say(line, err=True)
            raise click.ClickException(printable(error.what)) from None
        except BrokenExecutor:
            raise click.ClickException("A worker was killed. Try fewer --jobs.") from None
        new = appender.finish() if appender else 0
    click.echo(summary)
    if store:
        click.echo(f"\nStored {new:,} games in {store.database.label}.")
        if new < games:
            click.echo(f"{games - new:,} were there already. Another --seed gives other games.")
