"""The `tailcut` command. Each subcommand is the `command` of a module beside this one."""

from importlib import import_module

import click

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
    "key": "key",
    "openapi": "openapi",
}


class _Commands(click.Group):
    """Imports a command when it is run, so that `verify` does not wait for a web framework."""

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
