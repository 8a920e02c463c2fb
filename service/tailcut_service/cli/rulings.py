"""What the commands that make rulings share."""

from collections.abc import Sequence

import click

from tailcut_projections.rulings import RulingType
from tailcut_service.cli.output import say
from tailcut_service.rulings.judge import Subject, rule
from tailcut_service.store.store import Store

_LONGEST_REASON = 500


def _reason(context: click.Context, option: click.Parameter, given: str) -> str:
    if not (0 < len(reason := " ".join(given.split())) <= _LONGEST_REASON and reason.isprintable()):
        raise click.BadParameter(f"Give 1 to {_LONGEST_REASON} printable characters.")
    return reason


reason_option = click.option(
    "--reason",
    required=True,
    callback=_reason,
    help="Why. Anybody can read it, and it is kept for ever, so name no person in it.",
)


def rule_and_say(store: Store, kind: RulingType, subjects: Sequence[Subject], reason: str) -> None:
    """Make a ruling on each subject, and say which it has changed."""
    changed = rule(store, kind, subjects, reason)
    for subject in subjects:
        name = "that text" if subject.id.startswith("tag:") else subject.id
        done = f"{kind.capitalize()} {name}."
        say(done if subject in changed else f"Nothing has changed: {name} needs no such ruling.")
