"""The `tailcut monitor` command."""

import sqlite3
import time
from contextlib import closing
from pathlib import Path

import click

from tailcut_projections.story.words import counted
from tailcut_projections.transparency.signed_notes import Verifier
from tailcut_service.cli.output import FAILED, UNREADABLE, say
from tailcut_service.cli.paths import UserPath
from tailcut_service.cli.signatures import read_key
from tailcut_service.monitor.state import State, StateError
from tailcut_service.monitor.watch import Look, look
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
def command(
    url: str, folder: Path, key: Verifier | None, follow: bool, interval: float, grace: int
) -> None:
    """Check that a server's public log only grows, and that its games agree with it.

    Exits with 0 if all is well, with 1 while any finding stands, and with 2 if it could not check.
    """
    last: Look | None = None
    try:
        with closing(Remote(url)) as remote, closing(State(folder)) as state:
            for text in state.findings():
                say(f"Found earlier: {text}")
            while last is None or follow:
                time.sleep(interval if last else 0)
                latest = look(remote, state, key, grace, lambda text: say(f"FINDING: {text}"))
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


def _conclude(latest: Look) -> None:
    if latest.trouble:
        say(f"Could not check everything. {latest.trouble}", err=True)
    verdict = "" if latest.trouble else " All is well."
    say(
        latest.summary
        + (f" {counted(latest.findings, 'finding')}." if latest.findings else verdict)
    )
