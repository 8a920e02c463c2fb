"""`tailcut simulate`"""

import os
from concurrent.futures import BrokenExecutor
from contextlib import closing, nullcontext

import click
import msgspec

from tailcut_domain.refusal import Refusal
from tailcut_service.cli.options import opened
from tailcut_service.cli.progress import progress
from tailcut_service.simulation.runner import Plan, simulate
from tailcut_service.simulation.summary import Summary
from tailcut_service.store.bulk import BulkAppender


def _text(ctx: click.Context, param: click.Parameter, given: str) -> str:
    if not given.isprintable():
        raise click.BadParameter("Use printable characters.")
    return given


def _options(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> dict[str, object]:
    options: dict[str, object] = {}
    for pair in given:
        name, equals, value = _text(ctx, param, pair).partition("=")
        if not equals:
            raise click.BadParameter(f"Write {pair!r} as NAME=VALUE, as in full_deal=true.")
        if name in options:
            raise click.BadParameter(f"Give {name!r} once.")
        try:
            options[name] = msgspec.json.decode(value.lower(), type=bool | int)
        except msgspec.DecodeError:
            options[name] = value
    return options


def _cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


@click.command("simulate")
@click.argument("ruleset")
@click.option("--games", type=click.IntRange(1, 10**9), default=1000, show_default=True)
@click.option("--seats", type=int, default=4, show_default=True)
@click.option(
    "--option",
    "options",
    multiple=True,
    callback=_options,
    metavar="NAME=VALUE",
    help="One of the ruleset's options. Repeat it for more.",
)
@click.option(
    "--bots",
    default="",
    metavar="LIST",
    help="Bots from seat 0, repeated round the table, as in heuristic,random; or by role, "
    "as in dragon=random,peasant=heuristic.  [default: the best]",
)
@click.option(
    "--seed",
    default="0",
    show_default=True,
    callback=_text,
    help="Any text. The same seed gives the same games, whatever the number of jobs.",
)
@click.option("--jobs", type=click.IntRange(1, 256), default=_cores, show_default="one per core")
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
    seed: str,
    jobs: int,
    database: str | None,
) -> None:
    """Let bots play each other, and print who won and how long it took.

    RULESET is snoozer or dragons_tail.
    """
    names = [name.strip() for name in bots.split(",")] if bots else []
    try:
        plan = Plan.settle(ruleset, seats, options, names, seed)
    except Refusal as refusal:
        raise click.UsageError(refusal.detail) from None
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
        except BrokenExecutor:
            raise click.ClickException("A worker was killed. Try fewer --jobs.") from None
        new = appender.finish() if appender else 0
    click.echo(summary)
    if store:
        click.echo(f"\nStored {new:,} games in {store.database.label}.")
        if new < games:
            click.echo(f"{games - new:,} were there already. Another --seed gives other games.")
