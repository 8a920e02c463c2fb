"""The `tailcut monitor` command."""

import sqlite3
import time
from contextlib import closing
from math import ceil
from pathlib import Path

import click

from tailcut_projections.story.words import counted
from tailcut_projections.transparency.signed_notes import Verifier
from tailcut_service.cli.output import FAILED, UNREADABLE, say
from tailcut_service.cli.paths import UserPath
from tailcut_service.cli.signatures import read_checkpoints, read_key
from tailcut_service.monitor.checkpoints import Handed
from tailcut_service.monitor.state import State, StateError
from tailcut_service.monitor.watch import Look, Terms, Watch
from tailcut_service.remote.client import Remote, RemoteError


@click.command("monitor")
@click.argument("url")
@click.option(
    "--state",
    "folder",
    required=True,
    metavar="DIR",
    type=UserPath(),
    help="Where it remembers the server's key and log, and puts evidence.",
)
@click.option("--key", callback=read_key, help="The key to expect.  [default: the first one seen]")
@click.option("--follow", is_flag=True, help="Keep looking until interrupted.")
@click.option(
    "--interval",
    type=click.FloatRange(0.1, 86_400),
    default=10,
    show_default=True,
    help="Seconds between looks, with --follow.",
)
@click.option(
    "--grace",
    type=click.IntRange(0, 10**9),
    default=3_600,
    show_default=True,
    help="Seconds past its deadline before a game in play is overdue.",
)
@click.option(
    "--recheck",
    type=click.IntRange(1, 10**9),
    default=20,
    show_default=True,
    help="How many games that have passed their audit each look checks again, in turn.",
)
@click.option(
    "--checkpoint",
    "handed",
    metavar="FILE",
    multiple=True,
    type=UserPath(),
    callback=read_checkpoints,
    help="Somebody else's checkpoint or proof, to compare with this log. May be repeated.",
)
def command(
    url: str,
    folder: Path,
    key: Verifier | None,
    follow: bool,
    interval: float,
    grace: int,
    recheck: int,
    handed: list[Handed],
) -> None:
    """Check that a server's public log only grows, and that its games agree with it.

    Exits with 0 if all is well, with 1 while any finding stands, and with 2 if it could not check.
    """
    last: Look | None = None
    try:
        with closing(Remote(url)) as remote, closing(State(folder)) as state:
            for text in state.findings():
                say(f"Found earlier: {text}")
            watch = Watch(remote, state, Terms(key, grace, recheck, handed), say)
            while last is None or follow:
                time.sleep(interval if last else 0)
                latest = watch.look()
                if latest.round_looks > max(1, last.round_looks if last else 0):
                    _state_the_round(latest.round_looks, interval if follow else None)
                if latest != last:
                    _conclude(latest)
                last = latest
    except KeyboardInterrupt:
        pass
    except BrokenPipeError:
        raise  # The folder is not to blame.
    except RemoteError as error:
        say(str(error), err=True)
    except (OSError, sqlite3.Error, StateError) as error:
        busy = "another monitor is using it" if "locked" in str(error) else None
        say(f"Cannot use {folder}: {busy or getattr(error, 'strerror', error)}.", err=True)
        last = None
    well = last is not None and not last.trouble
    click.get_current_context().exit(FAILED if last and last.findings else UNREADABLE * (not well))


def _state_the_round(looks: int, interval: float | None) -> None:
    minutes = (
        "" if interval is None else f", about {counted(ceil(looks * interval / 60), 'minute')}"
    )
    say(f"Each game is checked again within {looks:,} looks{minutes}. See --recheck.", err=True)


def _conclude(latest: Look) -> None:
    if latest.trouble:
        say(f"Could not check everything. {latest.trouble}", err=True)
    verdict = "" if latest.trouble else " All is well."
    say(
        latest.summary
        + (f" {counted(latest.findings, 'finding')}." if latest.findings else verdict)
    )
