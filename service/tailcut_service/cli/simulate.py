"""The `tailcut simulate` command."""

import math
from contextlib import closing, nullcontext

import click

from tailcut_domain.refusal import Refusal
from tailcut_projections.story.words import counted, printable
from tailcut_service.cli.options import jobs_option, opened, printable_text, ruleset_options
from tailcut_service.cli.output import warn
from tailcut_service.cli.paths import LOCATION
from tailcut_service.cli.progress import progress
from tailcut_service.simulation.own_bots import BotError
from tailcut_service.simulation.plan import Plan
from tailcut_service.simulation.runner import Arena, close_bots, simulate
from tailcut_service.simulation.summary import Summary
from tailcut_service.store.bulk import BulkAppender


def _report_slow(slow: BotError) -> None:
    warn(slow.trace, f"{slow.what} --move-seconds sets a limit.")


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
@click.option(
    "--move-seconds",
    type=click.FloatRange(0, min_open=True),
    help="Stop if a bot of your own takes longer over a move.  [default: name it, and wait]",
)
@jobs_option
# Not TAILCUT_DATABASE: a variable that was set for the server must not fill its statistics.
@click.option(
    "--database",
    metavar="PATH|URL",
    type=LOCATION,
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
    move_seconds: float | None,
    jobs: int,
    database: str | None,
) -> None:
    """Let bots play each other, and print who won and how long it took.

    RULESET is snoozer or dragons_tail.
    """
    names = [name.strip() for name in bots.split(",")] if bots else []
    try:
        plan = Plan.settle(ruleset, seats, options, names, seed, duplicate=duplicate)
        arena = Arena(plan, move_seconds or math.inf, _report_slow)
        click.get_current_context().call_on_close(close_bots)
        for name in plan.own_bots:
            arena.bot(name)
    except Refusal as refusal:
        raise click.UsageError(printable(refusal.detail)) from None
    games += -games % plan.turns
    summary, introduced = Summary(plan), set[str]()
    with (
        nullcontext() if database is None else opened(database, create=True) as store,
        closing(simulate(arena, games, jobs, store.secret if store else None)) as played,
        progress("Playing", games) as advance,
    ):
        appender = BulkAppender(store.log) if store else None
        try:
            for game in played:
                summary.add(game)
                if store and appender and game.stored:
                    if game.stored.names.keys() - introduced:
                        store.players.introduce(game.stored.names, bot=True)
                        introduced.update(game.stored.names)
                    appender.add(game.stored.write)
                advance(1)
        except BotError as error:
            warn(error.trace)
            raise click.ClickException(printable(error.what)) from None
        except Refusal as refusal:  # A bot that loaded here has failed to load in a worker.
            raise click.ClickException(printable(refusal.detail)) from None
        new = appender.finish() if appender else 0
    click.echo(summary)
    if store:
        click.echo(f"\nStored {counted(new, 'game')} in {store.database.label}.")
        if new < games:
            click.echo(f"{games - new:,} were there already. Another --seed gives other games.")
