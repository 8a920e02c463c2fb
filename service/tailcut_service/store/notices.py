"""Players' notices. An id is twice its record's position in the log, so ids commit in order.

`your_turn` is read from the turns that are still pending, and has the odd ids. So a move stores no
notice, and one that has been overtaken is gone.
"""

from collections.abc import Sequence

from tailcut_projections.notices import Notice
from tailcut_service.store.database import Database
from tailcut_service.store.sql import Sql, marks


class Notices:
    """The queries on players' notices."""

    def __init__(self, database: Database) -> None:
        self._database = database
        dialect = database.dialect
        self._after = f"""
            SELECT * FROM (
                SELECT id, type, game, version, at FROM notices
                WHERE player = ? AND id > ? ORDER BY id LIMIT ?
            ) AS stored
            UNION ALL SELECT * FROM (
                SELECT (
                    SELECT 2 * {dialect.position} + 1 FROM stored_events
                    WHERE originator_id = game {dialect.as_in_the_log}
                    AND originator_version = since
                ) AS id, 'your_turn', game, since, at FROM turns WHERE player = ?
            ) AS pending WHERE id > ?
            ORDER BY id LIMIT ?
        """

    def after(self, player: str, notice_id: int, limit: int) -> list[Notice]:
        """Return up to `limit` of a player's notices past an id, oldest first."""
        return [
            Notice(*it) for it in self._database.query(self._after, [player, notice_id, limit] * 2)
        ]


def drop_notices_of(players: Sequence[str], sql: Sql) -> None:
    sql.run(f"DELETE FROM notices WHERE player IN ({marks(players)})", players)
