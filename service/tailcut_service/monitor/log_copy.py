"""The monitor's own copy of the log, which takes in only what extends it."""

from collections.abc import Iterator
from contextlib import suppress
from typing import NoReturn

from tailcut_projections.transparency.evidence import FORMAT, Evidence, Fork, Logged
from tailcut_projections.transparency.merkle import WIDTH, Tile, Tree, leaf_hash, unbundle
from tailcut_projections.transparency.signed_notes import Unproven, Verifier, encoded
from tailcut_projections.transparency.statements import STARTED, Checkpoint, LogEntry, Proof
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.state import State
from tailcut_service.remote.client import Refused, Remote, RemoteError

_MOST_GROWTH = 100_000_000
_LARGEST_BUNDLE = WIDTH * 1_024


class Diverged(Exception):
    """The error for a server's log that does not extend the copy, which ends all checking."""


class LogCopy:
    """The monitor's copy of a server's log, kept in its `State`.

    The checks call `catch_up`, which takes only entries that lead to a signed checkpoint. A log
    that was rewritten, cut short or withheld becomes a finding, and leaves the copy as it was.
    """

    def __init__(self, remote: Remote, state: State, key: Verifier, findings: Findings) -> None:
        self._remote = remote
        self._state = state
        self._key = key
        self._findings = findings
        self._note: str = state.fact("checkpoint") or ""
        self.size = Checkpoint.open(self._note, key).size if self._note else 0

    def catch_up(self) -> None:
        """Download, check and index the log's new entries, and commit the monitor's state."""
        note = self._remote.read("/log/checkpoint").decode(errors="replace")
        try:
            signed = Checkpoint.open(note, self._key)
        except Unproven as unproven:
            raise RemoteError(f"The server's checkpoint is no good: {unproven}.") from None
        if signed.size > self.size + _MOST_GROWTH:
            raise RemoteError(f"The log claims {signed.size:,} entries, which is too many to read.")
        self._state.db.commit()
        try:
            with self._state.db:
                self._download(signed)
                self._state.note("checkpoint", note)
        except Unproven:
            self._report(note, signed)
        self._note, self.size = note, signed.size
        self._findings.clear("log")
        self._index()

    def logged(self, number: int) -> Logged:
        path = self._state.tree(self.size).audit_path(number)
        return Logged(self._state.line(number), str(Proof(number, path, self._note)))

    def _download(self, signed: Checkpoint) -> None:
        state, size = self._state, self.size
        while size < signed.size:
            number, known = divmod(size, WIDTH)
            tile = Tile(0, number, min(WIDTH, signed.size - number * WIDTH))
            if len(lines := unbundle(self._fetch(tile.bundle_path))) != tile.width:
                raise Unproven("a bundle has the wrong number of entries")
            leaves = list(map(leaf_hash, lines[known:]))
            for grown, hashes in list(state.tree(size).tiles_after_adding(leaves)):
                state.keep_tile(grown, hashes)
            state.keep_lines(size, lines[known:])
            size += len(leaves)
        if Checkpoint(size, state.tree(size).root()) != signed:
            raise Unproven("the entries do not lead to the checkpoint")

    def _fetch(self, path: str) -> bytes:
        try:
            return self._remote.read(f"/log/tile/{path}", most=_LARGEST_BUNDLE)
        except Refused as refused:
            if refused.status != 404:
                raise
            raise Unproven(f"the tile {path} is withheld") from None

    def _report(self, note: str, signed: Checkpoint) -> NoReturn:
        sizes = f"It had {self.size:,} entries, and now has {signed.size:,}."
        if forks := list(self._forks(note, signed)):
            self._findings.add("fork", f"The log has been rewritten. {sizes}", forks)
        elif signed.size < self.size:
            self._findings.add("log", f"The log has been cut short. {sizes}")
        else:
            self._findings.add("log", f"The log withholds the entries that it has signed. {sizes}")
        raise Diverged

    def _forks(self, note: str, signed: Checkpoint) -> Iterator[Evidence]:
        """Yield evidence of a fork, from the longer log's path to the shorter log's last leaf."""
        if signed.size <= self.size:
            tree, longer, shorter = self._state.tree(self.size), self._note, note
        else:
            tree = Tree(signed.size, lambda tile: self._fetch(tile.path))
            longer, shorter = note, self._note
        if (last := min(self.size, signed.size) - 1) >= 0:
            with suppress(Unproven):
                proof, leaf = Proof(last, tree.audit_path(last), longer), tree.leaf(last)
                if proof.log_up_to(leaf, self._key) != Checkpoint.open(shorter, self._key):
                    yield Evidence(FORMAT, Fork(shorter, encoded(leaf), str(proof)))

    def _index(self) -> None:
        state = self._state
        for number in range(state.fact("indexed") or 0, self.size):
            try:
                self._enter(number, state.entry(number))
            except Unproven:
                self._findings.add(f"entry {number}", f"Entry {number:,} of the log is malformed.")
            state.note("indexed", number + 1)
        state.db.commit()

    def _enter(self, number: int, entry: LogEntry) -> None:
        if not entry.is_last and entry.kind != STARTED:
            return  # This kind of entry comes from a later release.
        game = self._state.game(entry.game)
        if (earlier := game.ended if entry.is_last else game.started) is not None:
            text = f"The log has {entry.game} twice, as entries {earlier:,} and {number:,}."
            both = Evidence(FORMAT, entries=[self.logged(earlier), self.logged(number)])
            self._findings.add(f"entry {number}", text, [both])
            return
        game = game._replace(ended=number) if entry.is_last else game._replace(started=number)
        self._state.keep_game(game._replace(id=entry.game) if entry.is_public else game)
        if entry.is_last:
            self._state.count("ended" if entry.is_public else "unlisted")
            self._findings.clear(f"unlogged {game.digest}")
            self._findings.clear(f"overdue {game.digest}")
