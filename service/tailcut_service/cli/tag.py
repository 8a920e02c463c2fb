"""`tailcut tag`."""

import click

from tailcut_domain.refusal import invalid
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.rebuild import finish_rebuilds
from tailcut_service.cli.rulings import reason_option, rule_and_say
from tailcut_service.exports.imports import read_tag
from tailcut_service.rulings.judge import tag_subject


@click.group("tag")
def command() -> None:
    """Deal with an abusive tag."""


@command.command()
@click.argument("tag")
@click.option("--undo", is_flag=True, help="Show the tag again.")
@reason_option
@database_option
def hide(tag: str, undo: bool, reason: str, database: str) -> None:
    """Show every game that has exactly this tag, past or future, as having none."""
    with opened(database) as store:
        if (tidy := read_tag(tag)) is None:
            raise invalid("A tag is 1 to 64 printable characters.")
        rule_and_say(store, "unhidden" if undo else "hidden", [tag_subject(tidy)], reason)
        finish_rebuilds(store)
