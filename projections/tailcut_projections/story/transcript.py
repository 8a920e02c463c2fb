"""A whole game as text for a terminal."""

from collections.abc import Iterator, Sequence

from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.seats import Viewer
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, fold, initial
from tailcut_projections.game import Names, viewer_for
from tailcut_projections.moments import moments
from tailcut_projections.story.narrator import Narrator, spelt_out
from tailcut_projections.story.words import safe_name


def transcript(
    game_id: str, ruleset: AnyRuleset, records: Sequence[Record], names: Names, viewer: Viewer
) -> Iterator[str]:
    """Yield the lines of an ended game, or raise a Refusal if the viewer's seat does not exist."""
    table = fold(initial(game_id, ruleset, records[0]), records[1:])
    viewer_for(table, None, viewer)
    narrator = Narrator(ruleset.name, {it: safe_name(name or it) for it, name in names.items()})
    yield from _heading(table, narrator, viewer)
    for moment in moments(game_id, ruleset, records, viewer):
        for line in narrator.lines(moment):
            if not line.depth:
                yield ""
            if line.detail != "step":
                yield "  " * line.depth + line.text


def _heading(table: Table, narrator: Narrator, viewer: Viewer) -> Iterator[str]:
    setup, players = table.setup, [chair.player for chair in table.chairs]
    watcher = narrator.seat_name(players, viewer) if isinstance(viewer, int) else "a spectator"
    eyes = "with all cards shown" if viewer == "all" else f"as {watcher} saw it"
    kind = "fork" if setup.fork else "practice game" if setup.practice else "game"
    yield f"{table.ruleset.title}, {kind} {table.id}, {eyes}."
    when = f"{table.created_at[:10]} at {table.created_at[11:16]} UTC"
    yield f"Created by {narrator.name(setup.creator)} on {when}."
    yield f"Options: {spelt_out(setup.options) or 'none'}."
