"""Who is awaited in which unfinished game. It covers them all, however few the cache holds."""

from collections import Counter

from tailcut_domain.table.clock import awaited_players, deadline
from tailcut_domain.table.records import Instant
from tailcut_domain.table.state import Table
from tailcut_service import metrics
from tailcut_service.live.bells import Bells


class Agenda:
    def __init__(self, bells: Bells) -> None:
        self._bells = bells
        self._awaited: dict[str, list[str]] = {}
        self._turns: dict[str, dict[str, Instant]] = {}
        self._created: Counter[str] = Counter()

    def turns_of(self, player: str) -> list[tuple[Instant, str]]:
        """The deadlines and ids of the games that are waiting for the player, earliest first."""
        return sorted((due, game_id) for game_id, due in self._turns.get(player, {}).items())

    def unfinished_by(self, creator: str) -> int:
        return self._created[creator]

    def note(self, table: Table, own: bool) -> None:
        before = self._awaited.pop(table.id, None)
        for player in before or ():
            del self._turns[player][table.id]
            if not self._turns[player]:
                del self._turns[player]
        if not table.ended:
            self._await_players(table)
        if change := (not table.ended) - (before is not None):
            self._created[table.setup.creator] += change
            if not self._created[table.setup.creator]:
                del self._created[table.setup.creator]
            metrics.LIVE_GAMES.set(len(self._awaited))
        self._bells.ring(table.id)

    def _await_players(self, table: Table) -> None:
        players = [table.chairs[seat].player or "" for seat in awaited_players(table)]
        self._awaited[table.id] = players
        if players and (due := deadline(table)):
            for player in players:
                self._turns.setdefault(player, {})[table.id] = due
                self._bells.ring(player)
