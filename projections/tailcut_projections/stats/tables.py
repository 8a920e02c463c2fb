"""Flat tables of a finished game. A row is a Struct, whose fields declare the columns."""

from collections.abc import Callable, Iterable
from typing import Annotated, NamedTuple

from msgspec import Meta, Struct
from msgspec.structs import asdict

from tailcut_domain.table.events import PlayerId
from tailcut_domain.table.records import Instant
from tailcut_projections.game import GameId, GameTag
from tailcut_projections.rated import rated_table
from tailcut_projections.stats.finished import FinishedGame

SeatNumber = Annotated[int, Meta(description="Counted from 0.")]
Partner = Annotated[PlayerId | None, Meta(description="The other player on a side of two.")]


class FlatTable(NamedTuple):
    """A table's name, the type of its rows, and how to get the rows from a game."""

    name: str
    ruleset: str | None
    """The ruleset whose games yield the rows, or None for every ruleset."""
    row: type[Struct]
    rows_of: Callable[[FinishedGame], Iterable[Struct]]
    from_game: tuple[str, ...] = ()
    """The columns of GameRow that the dataset repeats in each row, to save a join."""

    def rows(self, game: FinishedGame) -> Iterable[Struct]:
        return self.rows_of(game) if self.ruleset in (None, game.table.ruleset.name) else ()


class GameRow(Struct, frozen=True, gc=False):
    """The columns that describe a finished game, in any ruleset."""

    game: GameId
    ended_at: Annotated[Instant, Meta(description="When the game ended.")]
    bots: Annotated[bool, Meta(description="Whether a built-in bot made any move in the game.")]
    ruleset: Annotated[str, Meta(description="What was played.")]
    seats: Annotated[int, Meta(description="How many seats the table had.")]
    standard: Annotated[bool, Meta(description="Whether every option was at its default.")]
    rated: Annotated[bool, Meta(description="Whether a game at this table can move ratings.")]
    creator: Annotated[PlayerId, Meta(description="Who created the game.")]
    tag: GameTag
    reason: Annotated[str, Meta(description="Why the game ended. New reasons may appear.")]


def _game_row(game: FinishedGame) -> GameRow:
    table, seats = game.table, len(game.players)
    return GameRow(
        game=table.id,
        ended_at=table.at,
        bots=game.bots,
        ruleset=table.ruleset.name,
        seats=seats,
        standard=table.options == table.ruleset.default_options(seats),
        rated=rated_table(table) is not None,
        creator=table.setup.creator,
        tag=table.notes.tag,
        reason=game.outcome.reason,
    )


def game_values(game: FinishedGame) -> dict[str, object]:
    """Return the values that hold for all of a game's rows: its GameRow and its options."""
    return asdict(_game_row(game)) | asdict(game.table.options)
