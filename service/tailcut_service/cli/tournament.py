"""`tailcut tournament`."""

import click
from msgspec import Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS
from tailcut_projections.story.words import printable
from tailcut_projections.tournaments.history import TournamentEvent, faults_of_draw
from tailcut_service.cli.options import database_option, opened, tournament_id
from tailcut_service.cli.output import FAILED, CannotCheck, say
from tailcut_service.cli.rebuild import finish_rebuilds
from tailcut_service.cli.rulings import reason_option, rule_and_say
from tailcut_service.remote.client import Remote, RemoteError
from tailcut_service.rulings.judge import tag_subject
from tailcut_service.tournaments.contests import Contests

_PAGE, _MOST_PAGES = 1_000, 50


class _Events(Struct):
    items: list[TournamentEvent]
    next: str | None


@click.group("tournament")
def command() -> None:
    """Check a tournament's draw, or hide its name."""


@command.command()
@click.argument("tournament", metavar="ID", callback=tournament_id)
@click.option("--server", required=True, metavar="URL", envvar="TAILCUT_SERVER", show_envvar=True)
def check(tournament: str, server: str) -> None:
    """Pair every round again from the seed, and compare.

    Exits with 0 if all agree, with 1 if any differs, and with 2 if it could not check.
    """
    try:
        events = _history(Remote(server), tournament)
        faults = list(faults_of_draw(events, RULESETS))
    except (RemoteError, Refusal, ValueError) as error:
        raise CannotCheck(printable(str(error))) from None
    rounds = sum(event.type == "RoundPaired" for event in events)
    for line in faults or [f"Rounds paired so far: {rounds}. All follow from the committed seed."]:
        say(line)
    click.get_current_context().exit(FAILED * bool(faults))


@command.command()
@click.argument("tournament", metavar="ID", callback=tournament_id)
@click.option("--undo", is_flag=True, help="Show the name again.")
@reason_option
@database_option
def hide(tournament: str, undo: bool, reason: str, database: str) -> None:
    """Hide a tournament's name and its host's reasons.

    The ruling is on the text, so it holds for any other tournament or tag with exactly that name.
    """
    with opened(database) as store:
        name = Contests(store).load(tournament).name
        rule_and_say(store, "unhidden" if undo else "hidden", [tag_subject(name)], reason)
        finish_rebuilds(store)


def _history(remote: Remote, tournament: str) -> list[TournamentEvent]:
    events, cursor = [], None
    for _ in range(_MOST_PAGES):
        query = {"limit": _PAGE, "cursor": cursor}
        page = remote.get(f"/tournaments/{tournament}/events", _Events, query)
        events += page.items
        if (cursor := page.next) is None:
            return events
    raise RemoteError("The server gives more events than a tournament can have.")
