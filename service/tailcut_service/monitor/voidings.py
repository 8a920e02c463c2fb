"""Holding void games to the log's entries, and listing those entries' games for a mirror."""

import time

from tailcut_projections.audit.chain import is_id
from tailcut_projections.transparency.statements import RESTORED, VOIDED
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import Known, State


class Voidings:
    """The check, during one look, that each game which is shown as void is in the log as void."""

    def __init__(self, state: State, log: LogCopy, findings: Findings) -> None:
        self._state = state
        self._log = log
        self._findings = findings
        self._size_at_first = log.size
        self._rulings = state.rulings()

    def check(self, game: Known, *, is_shown_void: bool) -> None:
        subject = f"void {game.digest}"
        if not is_shown_void or self._is_entered(game):
            self._findings.clear(subject)
        elif not self._findings.stands(subject) and not self._is_entered(
            self._log.wait_for(game.digest, self._is_entered_now, time.monotonic())
        ):
            self._findings.add(subject, f"{game.id} is shown as void, and the log does not say so.")

    def _is_entered(self, game: Known) -> bool:
        """Return whether a game is void in the log, or may have been when its export was read."""
        number, kind = self._rulings.get(game.id or "", (-1, ""))
        return kind == VOIDED or number >= self._size_at_first

    def _is_entered_now(self, game: Known) -> bool:
        self._rulings = self._state.rulings()
        return self._is_entered(game)


def lists_for_mirrors(state: State) -> dict[str, str]:
    """Return, by file name, the ids of the public games that are void and that are restored."""
    latest = [(game, kind) for game, (_, kind) in state.rulings().items() if is_id(game)]
    return {
        f"{listed}.txt": "".join(f"{game}\n" for game, kind in latest if kind == listed)
        for listed in (VOIDED, RESTORED)
    }
