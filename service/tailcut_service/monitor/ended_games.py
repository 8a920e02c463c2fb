"""Checking each ended public game against its entries, and the feed against the log."""

import time
from collections.abc import Iterator
from contextlib import suppress

from msgspec import Raw

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import audit, needs_newer_release
from tailcut_projections.audit.chain import is_id, read_entries
from tailcut_projections.export import FORMATS, UnverifiedExport
from tailcut_projections.transparency.evidence import FORMAT, Evidence
from tailcut_projections.transparency.games import entry_for
from tailcut_projections.transparency.statements import ENDED, STARTED
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import Known, State
from tailcut_service.monitor.voidings import Voidings
from tailcut_service.remote.client import Refused, Remote, RemoteError, decode
from tailcut_service.remote.feed import feed_pages


class _AnyExport(UnverifiedExport, frozen=True):
    """An export in any format, since comparing its hashes with the log's needs no rules."""

    format: str = FORMATS[0]  # type: ignore[assignment]


class EndedGames:
    """The monitor's audit of ended public games, made anew for each look at a server.

    The audit reads the feed of exports, asks for any logged game that the feed left out, and looks
    again at old ones. A game that is withheld, unlogged, invalid or not as logged is a finding.
    """

    def __init__(self, remote: Remote, state: State, log: LogCopy, findings: Findings) -> None:
        self._remote = remote
        self._state = state
        self._log = log
        self._findings = findings
        self._voidings = Voidings(state, log, findings)
        self._has_read_feed = False
        self.too_new: str | None = None
        """The id of a game that agrees with the log, and whose play needs a newer release."""

    def read_feed(self) -> None:
        after = self._state.fact("after")
        try:
            self._read_feed(after)
        except Refused as refused:
            if refused.status != 404 or after is None:
                raise
            # The feed has lost the game at which reading stopped, so ask for that game again.
            self._state.keep_game(self._state.game(after)._replace(fed=0))
            self._state.note("after", None)
            self._read_feed(None)
        self._has_read_feed = True

    def ask_for(self, game: Known) -> None:
        """Fetch and check a game whose end is logged, but which is unaudited or not in the feed."""
        if (game.audited and not self._has_read_feed) or not (export := self._fetch(game)):
            return
        subject = f"withheld {game.digest}"
        if not game.audited:
            self._state.keep_game(game := self._audit(game, export))
        if not self._has_read_feed or not game.audited:
            self._findings.clear(subject)
        elif in_feed := self._from_feed(export):
            self._findings.clear(subject)
            game = game._replace(fed=game.fed or 1)
            self._state.keep_game(game if in_feed == export else self._audit(game, in_feed))
        elif not game.fed:
            self._findings.add(subject, f"{game.id} is in the log, but left out of the feed.")

    def due_again(self, most: int) -> Iterator[Known]:
        """Yield the next `most` audited games in turn, and those whose finding may have gone."""
        state = self._state
        for game in state.audited_with_findings():
            if not self._findings.is_proven(f"changed {game.digest}"):
                yield game
        for game in state.audited(state.fact("rechecked") or "", most):
            state.note("rechecked", game.digest)
            yield game

    def check_again(self, game: Known) -> None:
        if export := self._fetch(game):
            self._audit(game, export)
            if game.fed:
                self._findings.clear(f"withheld {game.digest}")

    def _fetch(self, game: Known) -> UnverifiedExport | None:
        """Return a logged game's export, or report that the server withholds it."""
        path = f"/games/{game.id}/export"
        try:
            return _export(path, self._remote.read_once(path))
        except Refused as refused:
            if refused.status not in (403, 404, 409, 410, 451, 500):
                raise
            text = f"{game.id} is in the log, but withheld: {refused}"
            self._findings.add(f"withheld {game.digest}", text)
            return None

    def _from_feed(self, export: UnverifiedExport) -> UnverifiedExport | None:
        """Find a game in the feed by its end time, as a restored game is behind the cursor."""
        match export.records:
            case [*_, {"at": str(ended_at)}]:
                page = next(feed_pages(self._remote, {"since": ended_at}))
                nearby = (_export("/exports", it) for it in page)
                return next((it for it in nearby if it.id == export.id), None)
        return None

    def _read_feed(self, after: str | None) -> None:
        state, this_pass = self._state, self._state.count("passes")
        for page in feed_pages(self._remote, {"after": after}):
            seen_at = time.monotonic()
            for raw in page:
                export = _export("/exports", raw)
                if not is_id(export.id) or state.game(export.id).fed == this_pass:
                    raise RemoteError("/exports answered with a bad id, or with one game twice.")
                self._take(export, this_pass, seen_at)
                state.note("after", export.id)
            state.db.commit()

    def _take(self, export: UnverifiedExport, this_pass: int, seen_at: float) -> None:
        game = self._log.wait_for(export.id, lambda it: it.ended is not None, seen_at)
        game = game._replace(id=export.id, fed=this_pass)
        self._findings.clear(f"withheld {game.digest}")
        if game.ended is None:
            text = f"{export.id} is in the feed, but its end is not in the log."
            self._findings.add(f"unlogged {game.digest}", text)
        else:
            game = self._audit(game, export)
        self._state.keep_game(game)

    def _audit(self, game: Known, export: UnverifiedExport) -> Known:
        self._voidings.check(game, is_shown_void=export.voided is True)
        subject = f"changed {game.digest}"
        report = audit(export, RULESETS) if export.format in FORMATS else None
        if report and not report.valid and not needs_newer_release(report):
            fault = f"fails its audit. {report.checks[0].detail[:300]}"
        elif export.id != game.id or not self._is_as_logged(game, export):
            fault = "is not the game that is in the log."
        elif not (report and report.valid):
            self.too_new = game.id
            return game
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
        is_done = game.audited or self._findings.is_proven(subject)
        return game._replace(audited=int(is_done), fed=game.fed or 1)

    def _is_as_logged(self, game: Known, export: UnverifiedExport) -> bool:
        if export.format not in FORMATS and (not export.records or read_entries(export)[1]):
            return False
        start, end = (
            None if it is None else self._state.entry(it) for it in (game.started, game.ended)
        )
        if end is None or end != entry_for(end.kind, export):
            return False
        return start == (entry_for(STARTED, export) if end.kind == ENDED else None)

    def _evidence(self, game: Known, export: UnverifiedExport) -> Iterator[Evidence]:
        """Yield possible evidence. Exports are unsigned, so a changed one needs a receipt too."""
        entries = [self._log.logged(it) for it in (game.started, game.ended) if it is not None]
        readable = export if export.format in FORMATS else None
        yield Evidence(FORMAT, entries=entries, export=readable)
        with suppress(RemoteError):
            receipt = self._remote.read_once(f"/games/{game.id}/receipt").decode(errors="replace")
            yield Evidence(FORMAT, entries=entries, receipts=[receipt], export=readable)


def _export(path: str, body: bytes | Raw) -> UnverifiedExport:
    return decode(path, body, _AnyExport)
