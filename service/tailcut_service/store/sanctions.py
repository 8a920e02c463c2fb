"""The rulings that have taken effect, and the sanctions that are in force because of them."""

from collections.abc import Collection

from msgspec.structs import replace

from tailcut_domain.table.state import Table
from tailcut_projections.rulings import Ruling, RulingType, ruling_on, tag_digest
from tailcut_service.store.database import Database
from tailcut_service.store.sql import marks


class Sanctions:
    """The queries on rulings and sanctions. A database in an older format has none of either."""

    def __init__(self, database: Database, *, has_tables: bool) -> None:
        self._query = database.query if has_tables else lambda *_: []

    def rulings(self, after: int, limit: int, subject: str | None = None) -> list[Ruling]:
        """Return up to `limit` rulings past an id, oldest first, on any subject or on one."""
        found = self._query(
            "SELECT subject, id, type, at, reason FROM rulings "
            f"WHERE id > ? AND subject {'=' if subject else '<>'} ? ORDER BY id LIMIT ?",
            [after, subject or "", limit],
        )
        return [ruling_on(*row) for row in found]

    def among(self, kind: RulingType, subjects: Collection[str]) -> set[str]:
        """Return those of the subjects who are under this sanction."""
        wanted = list(subjects)
        statement = f"SELECT subject FROM sanctions WHERE type = ? AND subject IN ({marks(wanted)})"
        return {it for (it,) in self._query(statement, [kind, *wanted])} if wanted else set()

    def everyone(self, kind: RulingType) -> set[str]:
        """Return all the subjects who are under this sanction."""
        return {it for (it,) in self._query("SELECT subject FROM sanctions WHERE type = ?", [kind])}

    def applied_to(self, table: Table) -> Table:
        """Return a table as it is shown and counted: marked if void, and with no hidden tag."""
        notes = table.notes
        voided = bool(self.among("voided", [table.id]))
        tag = None if notes.tag and self.among("hidden", [tag_digest(notes.tag)]) else notes.tag
        return replace(table, notes=replace(notes, tag=tag, voided=voided))
