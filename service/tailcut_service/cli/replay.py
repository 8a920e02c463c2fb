"""The `tailcut replay` command."""

from collections.abc import Sequence

import click

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS
from tailcut_domain.seats import Viewer, read_viewer
from tailcut_projections.export import records_of, ruleset_of
from tailcut_projections.story.transcript import transcript
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.output import say


def _read_viewer(context: click.Context, option: click.Parameter, text: str) -> Viewer:
    try:
        return read_viewer(text.lower())
    except ValueError as error:
        raise click.BadParameter(str(error)) from None


@click.command("replay")
@files_argument
@click.option(
    "--viewer",
    default="all",
    show_default=True,
    metavar="SEAT|spectator|all",
    callback=_read_viewer,
    help="Whose eyes to see the game through. Seats count from 0.",
)
def command(files: Sequence[str], viewer: Viewer) -> None:
    """Tell exported games in words.

    A FILE of - is standard input. A game that fails the audit is not told, and the exit code is
    then 1.
    """
    inputs, told = Inputs(files), False
    for export in inputs.valid_games("cannot be told"):
        if told:
            say("")
        told, ruleset = True, ruleset_of(export, RULESETS)
        try:
            for line in transcript(
                export.id, ruleset, records_of(export, ruleset), export.players, viewer
            ):
                say(line)
        except Refusal as refusal:
            raise click.BadParameter(refusal.detail, param_hint="--viewer") from None
    inputs.exit(failed=inputs.invalid > 0)
