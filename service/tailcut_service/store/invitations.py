"""Who may invite whom: players' blocks, and what has lately become of invitations."""

from collections.abc import Sequence
from typing import NamedTuple

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant
from tailcut_service.store.database import Database

INVITATIONS_KEPT_SECONDS = 86_400
MOST_BLOCKS = 1_000


class InvitationHistory(NamedTuple):
    """What has become of one creator's invitations to one guest."""

    pending: int
    """How many wait for an answer now."""
    lapsed: int
    """How many of the recent ones ended with no answer, however that came about."""
    declined: Sequence[Instant]
    """The times that the guest has declined since last accepting an invitation, latest first."""


class Invitations:
    """The tables of blocks and of invitations' fates."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def history(self, creator: str, guest: str, recent: Instant) -> InvitationHistory:
        """Return the history between two players, where lapses count from the time `recent`."""
        between = "FROM invitations WHERE creator = ? AND guest = ? AND fate"
        ((pending, sent, answered),) = self._database.query(
            "SELECT (SELECT COUNT(*) FROM members JOIN live_games USING (game) "
            "WHERE creator = ? AND player = ? AND invited = 1), "
            f"(SELECT COUNT(*) {between} = 'sent' AND at >= ?), "
            f"(SELECT COUNT(*) {between} IN ('accepted', 'declined') AND at >= ?)",
            [creator, guest, *[creator, guest, recent] * 2],
        )
        declined = self._database.query(
            f"SELECT at {between} = 'declined' AND at > "
            f"(SELECT COALESCE(MAX(at), '') {between} = 'accepted') ORDER BY at DESC LIMIT 20",
            [creator, guest] * 2,
        )
        return InvitationHistory(pending, sent - answered - pending, [at for (at,) in declined])

    def pending_games(self, creator: str, guest: str) -> list[str]:
        """Return the creator's games that keep a seat for the guest."""
        found = self._database.query(
            "SELECT game FROM members JOIN live_games USING (game) "
            "WHERE creator = ? AND player = ? AND invited = 1",
            [creator, guest],
        )
        return [game_id for (game_id,) in found]

    def block(self, player: str, blocked: str) -> None:
        with self._database.transaction(lock="blocks") as sql:
            sql.insert("blocks", [(player, blocked)], "ON CONFLICT DO NOTHING")
            if (
                sql.run("SELECT COUNT(*) FROM blocks WHERE player = ?", [player])[0][0]
                > MOST_BLOCKS
            ):
                detail = f"You have blocked {MOST_BLOCKS:,} players. Unblock one."
                raise Refusal("too_many_blocks", detail)

    def unblock(self, player: str, blocked: str) -> None:
        with self._database.transaction() as sql:
            sql.run("DELETE FROM blocks WHERE player = ? AND blocked = ?", [player, blocked])

    def blocked_by(self, player: str) -> list[str]:
        """Return the players whom this one has blocked, in the order of their ids."""
        statement = "SELECT blocked FROM blocks WHERE player = ? ORDER BY blocked"
        return [blocked for (blocked,) in self._database.query(statement, [player])]

    def blockers_of(self, player: str) -> set[str]:
        """Return the players who have blocked this one."""
        found = self._database.query("SELECT player FROM blocks WHERE blocked = ?", [player])
        return {other for (other,) in found}

    def kept_apart_from(self, player: str) -> set[str]:
        """Return the players who have blocked this one, or whom this one has blocked."""
        found = self._database.query(
            "SELECT blocked FROM blocks WHERE player = ? UNION "
            "SELECT player FROM blocks WHERE blocked = ?",
            [player, player],
        )
        return {other for (other,) in found}
