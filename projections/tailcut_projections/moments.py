"""A game's history through one viewer's eyes, for projections that must not see more."""

from collections.abc import Iterator, Sequence
from typing import Any

from tailcut_domain.messages import Move
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.seats import Viewer
from tailcut_domain.table.records import Record
from tailcut_domain.table.state import Table, evolve, initial, is_bot


class Moment:
    """A point in a game's history as a viewer sees it: an event, and the game's view after it.

    Cards that are hidden from the viewer are left out of both.
    """

    __slots__ = ("_table", "_viewer", "event", "version")

    def __init__(self, table: Table, record: Record, viewer: Viewer) -> None:
        self._table = table
        self._viewer = viewer
        self.version = record.version
        self.event = table.ruleset.redact(record.event, viewer)

    @property
    def view(self) -> Any:
        """The ruleset's view after this record. Read it only if the game `has_view`."""
        return self._table.ruleset.view(self._table.state, self._viewer)

    @property
    def has_view(self) -> bool:
        return self._table.state is not None

    @property
    def inherited_view(self) -> Any:
        """The view with which a fork started. It is the present one until then, and else None."""
        table = self._table
        if not table.setup.fork:
            return None
        state = table.inherited_state if table.started else table.state
        return table.ruleset.view(state, self._viewer)

    @property
    def is_in_a_fork(self) -> bool:
        return bool(self._table.setup.fork)

    @property
    def players(self) -> tuple[str | None, ...]:
        return tuple(chair.player for chair in self._table.chairs)

    @property
    def by_bot(self) -> bool:
        """Whether the event is a move that a bot made in a person's place."""
        if not isinstance(self.event, Move):
            return False
        chair = self._table.chairs[self.event.seat]
        return not is_bot(chair.player or "") and (chair.automated or chair.missed > 0)


def moments(
    game_id: str, ruleset: AnyRuleset, records: Sequence[Record], viewer: Viewer
) -> Iterator[Moment]:
    table = initial(game_id, ruleset, records[0])
    yield Moment(table, records[0], viewer)
    for record in records[1:]:
        table = evolve(table, record)
        yield Moment(table, record, viewer)
