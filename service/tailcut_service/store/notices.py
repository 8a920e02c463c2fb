"""Players' notices. An id is twice its record's position in the log, so ids commit in order.

`your_turn` is read from the turns that are still pending, and has the odd ids. So a move stores no
notice, and one that has been overtaken is gone.
"""

from collections.abc import Sequence

import msgspec

from tailcut_domain.table.records import Instant
from tailcut_projections.notices import NO_GAME, Notice
from tailcut_service.store.database import Database
from tailcut_service.store.players import Players
from tailcut_service.store.sql import Row, Sql, marks


class Notices:
    """The queries on players' notices."""

    def __init__(self, database: Database, players: Players) -> None:
        self._database = database
        self._players = players
        dialect = database.dialect
        self._after = f"""
            SELECT * FROM (
                SELECT id, type, game, version, at, details FROM notices
                WHERE player = ? AND id > ? ORDER BY id LIMIT ?
            ) AS stored
            UNION ALL SELECT * FROM (
                SELECT (
                    SELECT 2 * {dialect.position} + 1 FROM stored_events
                    WHERE originator_id = game {dialect.as_in_the_log}
                    AND originator_version = since
                ) AS id, 'your_turn', game, since, at, NULL FROM turns WHERE player = ?
            ) AS pending WHERE id > ?
            ORDER BY id LIMIT ?
        """

    def after(self, player: str, notice_id: int, limit: int) -> list[Notice]:
        """Return up to `limit` of a player's notices past an id, oldest first."""
        return self.read(self._database.query(self._after, [player, notice_id, limit] * 2))

    def read(self, rows: Sequence[Row]) -> list[Notice]:
        """Return the notices for rows of id, type, game, version, time and details, with names."""
        notices = [_notice(*row) for row in rows]
        names = self._players.names({player for it in notices for player in it.mentioned})
        return [it.with_names(names) for it in notices] if names else notices


def _notice(
    id_: int, kind: str, stream: str, version: int, at: Instant, details: str | None
) -> Notice:
    game = NO_GAME if "/" in stream else stream
    if details is None:
        return Notice(id_, kind, game, version, at)
    fields = {"id": id_, "type": kind, "game": game, "version": version, "at": at}
    return msgspec.convert(fields | msgspec.json.decode(details), Notice)


def drop_notices_of(players: Sequence[str], sql: Sql) -> None:
    sql.run(f"DELETE FROM notices WHERE player IN ({marks(players)})", players)
