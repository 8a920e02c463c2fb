"""The unfinished games: what each waits for, and until when. Every append keeps this current."""

from collections.abc import Collection, Mapping, Sequence
from typing import NamedTuple

from tailcut_domain.table.clock import LOBBY_SECONDS
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import Table
from tailcut_service.store.database import Database
from tailcut_service.store.sql import marks
from tailcut_service.store.writes import (
    LiveGame,
    Turn,
    WaitsFor,
    Write,
    keep_entries,
)

_COLUMNS = ", ".join(LiveGame._fields)
_LENGTH = f"""CASE WHEN waits_for IN ('bot', 'bots_alone') THEN 0
    WHEN waits_for = 'turn' OR turn_seconds > {LOBBY_SECONDS} THEN turn_seconds
    ELSE {LOBBY_SECONDS} END"""
_LEEWAY_MS = 61_000  # More than any claim lasts.


class Attendance(NamedTuple):
    """Whether an unfinished game has begun, and the people who sit at it."""

    has_begun: bool
    seated: set[str | None]


class LiveGames:
    """The queries on unfinished games, their members and their turns."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def count(self) -> int:
        return int(self._database.query("SELECT COUNT(*) FROM live_games")[0][0])

    def created_by(self, creator: str) -> int:
        statement = "SELECT COUNT(*) FROM live_games WHERE creator = ?"
        return int(self._database.query(statement, [creator])[0][0])

    def involving(self, player: str) -> list[str]:
        """Return the games where the player sits or is invited, or hosts and has not begun."""
        found = self._database.query(
            "SELECT game FROM members WHERE player = ? UNION "
            "SELECT game FROM live_games WHERE creator = ? AND waits_for || '' = 'players'",
            [player, player],
        )
        return [game_id for (game_id,) in found]

    def has(self, game_id: str) -> bool:
        return bool(self._database.query("SELECT 1 FROM live_games WHERE game = ?", [game_id]))

    def attendance(self, game_ids: Sequence[str]) -> dict[str, Attendance]:
        """Return who has sat down at each of these games that is unfinished."""
        if not game_ids:
            return {}
        found = self._database.query(
            "SELECT live_games.game, waits_for, player FROM live_games LEFT JOIN members "
            "ON members.game = live_games.game AND invited = 0 "
            f"WHERE live_games.game IN ({marks(game_ids)})",
            game_ids,
        )
        games: dict[str, Attendance] = {}
        for game_id, waits_for, player in found:
            has_begun = waits_for not in ("players", "filling")
            games.setdefault(game_id, Attendance(has_begun, set())).seated.add(player)
        return games

    def turns_of(self, player: str, after: tuple[str, str], limit: int) -> list[Turn]:
        """Return the player's turns, earliest deadline first, past a deadline and a game."""
        found = self._database.query(
            f"SELECT {', '.join(Turn._fields)} FROM turns WHERE player = ? "
            "AND (deadline, game) > (?, ?) ORDER BY deadline, game LIMIT ?",
            [player, *after, limit],
        )
        return [Turn(*row) for row in found]

    def due(
        self, by: Mapping[WaitsFor, tuple[int, int]], but: Sequence[str], limit: int
    ) -> list[LiveGame]:
        """Return up to `limit` overdue games of each kind, oldest first, and none in `but`.

        `by` gives for each kind the time to be overdue by, and the longest turn that counts.
        """
        if not by:
            return []
        others = f"AND game NOT IN ({marks(but)})" if but else ""
        select = (
            f"SELECT * FROM (SELECT {_COLUMNS} FROM live_games WHERE waits_for = ? AND due <= ? "
            f"AND turn_seconds <= ? {others} ORDER BY due LIMIT {limit}) AS overdue"
        )
        parameters = [value for kind, bounds in by.items() for value in (kind, *bounds, *but)]
        found = self._database.query(" UNION ALL ".join([select] * len(by)), parameters)
        return [LiveGame(*row) for row in found]

    def claim(self, games: Sequence[LiveGame], until: int) -> Collection[str]:
        """Put off the games that nobody has claimed or changed meanwhile, and return their ids."""
        ids = [game.game for game in games]
        as_read = [f"{game.game} {game.version} {game.due}" for game in games]
        with self._database.transaction() as sql:
            claimed = sql.run(
                "UPDATE live_games SET due = ? WHERE game IN (SELECT game FROM live_games "
                f"WHERE game IN ({marks(ids)}) AND game || ' ' || version || ' ' || due "
                f"IN ({marks(as_read)}) {sql.dialect.skip_locked}) RETURNING game",
                [until, *ids, *as_read],
            )
        return {game_id for (game_id,) in claimed}

    def correct(self, claimed: LiveGame, table: Table, now: Instant) -> None:
        """Write a game's entries afresh, if they still are as they were claimed."""
        with self._database.transaction() as sql:
            if sql.run(
                "DELETE FROM live_games WHERE game = ? AND version = ? RETURNING game",
                [claimed.game, claimed.version],
            ):
                keep_entries(sql, [Write.restating(table, now)])

    def shorten_waits(self, now: int) -> int:
        """Cut each wait to its full length after the wall clock steps back, and count the cuts."""
        end = f"CAST(? AS BIGINT) + 1000 * {_LENGTH}"
        too_long = f"SELECT game FROM live_games WHERE due > {end}"
        if not self._database.query(f"{too_long} LIMIT 1", [now + _LEEWAY_MS]):
            return 0
        with self._database.transaction() as sql:
            statement = (
                f"UPDATE live_games SET due = {end} "
                f"WHERE game IN ({too_long} {sql.dialect.skip_locked}) RETURNING 1"
            )
            return len(sql.run(statement, [now, now + _LEEWAY_MS]))
