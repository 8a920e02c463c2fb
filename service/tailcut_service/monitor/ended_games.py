"""Checking each ended public game against its entries, and the feed against the log."""

import time
from collections.abc import Iterator
from contextlib import suppress

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import audit, needs_newer_release
from tailcut_projections.audit.chain import is_id
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.transparency.evidence import FORMAT, Evidence
from tailcut_projections.transparency.games import entry_for
from tailcut_projections.transparency.statements import ENDED, STARTED
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import Known, State
from tailcut_service.remote.client import Refused, Remote, RemoteError, decode
from tailcut_service.remote.feed import feed_pages

_LOGGED_WITHIN_SECONDS = 6  # A server promises five.
_LOOK_EVERY_SECONDS = 0.3


class EndedGames:
    """The monitor's audit of ended public games, made anew for each look at a server.

    The audit reads the feed of exports, and asks for any logged game that the feed left out. A game
    that is withheld, unlogged, invalid or not as logged becomes a finding.
    """

    def __init__(self, remote: Remote, state: State, log: LogCopy, findings: Findings) -> None:
        self._remote = remote
        self._state = state
        self._log = log
        self._findings = findings
        self._looked_at = float("-inf")
        self.too_new = 0

    def read_feed(self) -> None:
        after = self._state.fact("after")
        try:
            self._read_feed(after)
        except Refused as refused:
            if refused.status != 404 or after is None:
                raise
            # The feed has lost the game at which reading stopped, so check that game again.
            self._state.keep_game(self._state.game(after)._replace(fed=0, audited=0))
            self._state.note("after", None)
            self._read_feed(None)

    def ask_for(self, game: Known, game_id: str) -> None:
        """Fetch and check a game whose end is logged, but which is unaudited or not in the feed."""
        subject = f"withheld {game.digest}"
        try:
            export = self._remote.get(f"/games/{game_id}/export", UnverifiedExport)
        except Refused as refused:
            if refused.status not in (403, 404, 409, 410, 451, 500):
                raise
            self._findings.add(subject, f"{game_id} is in the log, but withheld: {refused}")
            return
        in_feed = self._from_feed(export)
        game = game._replace(fed=int(in_feed is not None))
        if not game.audited:
            game = self._audit(game, in_feed or export)
        self._state.keep_game(game)
        if game.fed:
            self._findings.clear(subject)
        elif game.audited:
            self._findings.add(subject, f"{game_id} is in the log, but left out of the feed.")

    def _from_feed(self, export: UnverifiedExport) -> UnverifiedExport | None:
        """Find a game in the feed by its end time, as a restored game is behind the cursor."""
        ended_at = "".join(str(it.get("at")) for it in export.records[-1:])
        page = next(feed_pages(self._remote, {"since": ended_at}))
        nearby = (decode("/exports", it, UnverifiedExport) for it in page)
        return next((it for it in nearby if it.id == export.id), None)

    def _read_feed(self, after: str | None) -> None:
        state, this_pass = self._state, self._state.count("passes")
        for page in feed_pages(self._remote, {"after": after}):
            overdue_at = time.monotonic() + _LOGGED_WITHIN_SECONDS
            for raw in page:
                export = decode("/exports", raw, UnverifiedExport)
                if not is_id(export.id) or state.game(export.id).fed == this_pass:
                    raise RemoteError("/exports answered with a bad id, or with one game twice.")
                self._take(export, this_pass, overdue_at)
                state.note("after", export.id)
            state.db.commit()

    def _take(self, export: UnverifiedExport, this_pass: int, overdue_at: float) -> None:
        while (game := self._state.game(export.id)).ended is None and self._looked_at < overdue_at:
            time.sleep(max(0, self._looked_at + _LOOK_EVERY_SECONDS - time.monotonic()))
            self._looked_at = time.monotonic()
            self._log.catch_up()
        game = game._replace(id=export.id, fed=this_pass)
        self._findings.clear(f"withheld {game.digest}")
        if game.ended is None:
            text = f"{export.id} is in the feed, but its end is not in the log."
            self._findings.add(f"unlogged {game.digest}", text)
        else:
            game = self._audit(game, export)
        self._state.keep_game(game)

    def _audit(self, game: Known, export: UnverifiedExport) -> Known:
        report, subject = audit(export, RULESETS), f"changed {game.digest}"
        if needs_newer_release(report):
            self.too_new += 1
            return game
        if not report.valid:
            fault = f"fails its audit. {report.checks[0].detail[:300]}"
        elif export.id != game.id or not self._is_as_logged(game, export):
            fault = "is not the game that is in the log."
        else:
            if not game.audited:
                self._state.count("audited")
                self._state.count("aborted", export.records[-1]["event"]["reason"] == "aborted")
            if not self._findings.is_proven(subject):
                self._findings.clear(subject)
            return game._replace(audited=1)
        evidence = self._evidence(game, export)
        self._findings.add(subject, f"{game.id} {fault}", evidence)
        # An unproven fault may be damage, so the game is checked again until it is put right.
        return game._replace(audited=int(self._findings.is_proven(subject)), fed=game.fed or 1)

    def _is_as_logged(self, game: Known, export: UnverifiedExport) -> bool:
        start, end = (
            None if it is None else self._state.entry(it) for it in (game.started, game.ended)
        )
        if end is None or end != entry_for(end.kind, export):
            return False
        return start == (entry_for(STARTED, export) if end.kind == ENDED else None)

    def _evidence(self, game: Known, export: UnverifiedExport) -> Iterator[Evidence]:
        """Yield possible evidence. Exports are unsigned, so a changed one needs a receipt too."""
        entries = [self._log.logged(it) for it in (game.started, game.ended) if it is not None]
        yield Evidence(FORMAT, entries=entries, export=export)
        with suppress(RemoteError):
            receipt = self._remote.read(f"/games/{game.id}/receipt").decode(errors="replace")
            yield Evidence(FORMAT, entries=entries, receipts=[receipt], export=export)
