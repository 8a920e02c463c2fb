"""The `tailcut` command. Each subcommand is the `command` of a module beside this one."""

import os
import sys
import traceback
from concurrent.futures import BrokenExecutor
from importlib import import_module
from typing import Any

import click

from tailcut_service.cli.output import INTERRUPTED, PIPE_CLOSED, Crash, warn

_MODULES = {
    "serve": "serve",
    "simulate": "simulate",
    "bot": "bot",
    "verify": "verify",
    "monitor": "monitor",
    "replay": "replay",
    "analyse": "analyse",
    "export": "export",
    "import": "import_games",
    "dataset": "dataset",
    "query": "query",
    "copy": "copy",
    "rebuild": "rebuild",
    "archive": "archive",
    "repair": "repair",
    "abort": "abort",
    "player": "player",
    "void": "void",
    "tag": "tag",
    "tournament": "tournament",
    "key": "key",
    "openapi": "openapi",
}


class _Commands(click.Group):
    """The group of all commands, which keeps a crash from exiting with the code of a verdict.

    A command is imported when it is run, so that `verify` does not wait for a web framework.
    """

    def invoke(self, ctx: click.Context) -> Any:
        """Run the command. Python and click would exit with 1 for each failure handled here."""
        try:
            return super().invoke(ctx)
        except (click.ClickException, click.Abort, click.exceptions.Exit):
            raise
        except KeyboardInterrupt:
            warn("\nAborted!")
            ctx.exit(INTERRUPTED)
        except BrokenPipeError:
            # Python flushes standard output at exit, and would complain.
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
            ctx.exit(PIPE_CLOSED)
        except BrokenExecutor:
            raise Crash("A worker was killed. Try fewer --jobs.") from None
        except Exception:
            warn(traceback.format_exc())
            raise Crash("The command crashed before it had finished.") from None

    def list_commands(self, ctx: click.Context) -> list[str]:
        return list(_MODULES)

    def get_command(self, ctx: click.Context, cmd_name: str) -> click.Command | None:
        if cmd_name not in _MODULES:
            return None
        command: click.Command = import_module(f"{__name__}.{_MODULES[cmd_name]}").command
        return command


@click.group(cls=_Commands, context_settings={"help_option_names": ["-h", "--help"]})
@click.version_option(package_name="tailcut")
def main() -> None:
    """Snoozer and Dragon's Tail, served from an event store."""
