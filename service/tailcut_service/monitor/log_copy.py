"""The monitor's own copy of the log, which takes in only what extends it."""

import time
from bisect import bisect_left
from collections.abc import Callable
from contextlib import suppress
from typing import NoReturn

from tailcut_projections.transparency.evidence import FORMAT, Evidence, Fork, Logged
from tailcut_projections.transparency.merkle import WIDTH, Tile, Tree, leaf_hash, unbundle
from tailcut_projections.transparency.signed_notes import Unproven, Verifier, encoded
from tailcut_projections.transparency.statements import STARTED, Checkpoint, LogEntry, Proof
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.state import Kept, Known, State
from tailcut_service.remote.client import Refused, Remote, RemoteError

_MOST_GROWTH = 100_000_000
_LARGEST_BUNDLE = WIDTH * 1_024
_LARGEST_CHECKPOINT = 16_384
_LOGGED_WITHIN_SECONDS = 6  # A server promises five.
_LOOK_EVERY_SECONDS = 0.3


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
        self._findings = findings
        self._looked_at = float("-inf")
        self.key = key
        self.note: str = state.fact("checkpoint") or ""
        self.size = Checkpoint.open(self.note, key).size if self.note else 0

    def catch_up(self) -> None:
        """Download, check and index the log's new entries, and commit the monitor's state."""
        self._looked_at = time.monotonic()
        note, signed = self._latest(self.key)
        if note != self.note:
            self._state.keep_checkpoint(Kept(note, *signed))  # Its entries may never come.
        self._state.db.commit()
        try:
            with self._state.db:
                self._download(self.size, signed)
                self._state.note("checkpoint", note)
                self._state.drop_checkpoint(note)
        except Unproven:
            self._report(note, signed)
        self.note, self.size = note, signed.size
        self._findings.clear("log")
        self._index()

    def wait_for(self, game_id: str, is_logged: Callable[[Known], bool], seen_at: float) -> Known:
        """Return a game once it is logged or overdue. `seen_at` is a `time.monotonic()`."""
        overdue_at = seen_at + _LOGGED_WITHIN_SECONDS
        while not is_logged(game := self._state.game(game_id)) and self._looked_at < overdue_at:
            if self._looked_at > seen_at:
                time.sleep(max(0, self._looked_at + _LOOK_EVERY_SECONDS - time.monotonic()))
            self.catch_up()
        return game

    def replace_with(self, key: Verifier) -> tuple[Checkpoint, list[bytes]]:
        """Store a new key's log, uncommitted, and return its checkpoint and the entries it lacks.

        Raise Unproven if the server withholds the entries. This object is of no further use.
        """
        state, (note, signed) = self._state, self._latest(key)
        ours, theirs = state.tree(self.size), self._served(signed.size)
        sizes = range(1, min(self.size, signed.size) + 1)
        common = bisect_left(
            sizes, True, key=lambda n: ours.prefix(n).root() != theirs.prefix(n).root()
        )
        rest = state.lines(common)
        state.cut_back(common)
        self._download(common, signed)
        state.note("key", str(key))
        state.note("checkpoint", note)
        kept = set(state.lines(common)) if rest else set()
        return signed, [line for line in rest if line not in kept]

    def has(self, checkpoint: Checkpoint) -> bool:
        size, root = checkpoint
        return size <= self.size and self._state.tree(size).root() == root

    def logged(self, number: int) -> Logged:
        path = self._state.tree(self.size).audit_path(number)
        return Logged(self._state.line(number), str(Proof(number, path, self.note)))

    def forks(self, note: str, signed: Checkpoint) -> list[Evidence]:
        """Return any evidence of a fork, from the longer log's path to the shorter's last leaf."""
        if signed.size <= self.size:
            tree, longer, shorter = self._state.tree(self.size), self.note, note
        else:
            tree, longer, shorter = self._served(signed.size), note, self.note
        found = []
        if (last := min(self.size, signed.size) - 1) >= 0:
            with suppress(Unproven):
                proof, leaf = Proof(last, tree.audit_path(last), longer), encoded(tree.leaf(last))
                found.append(Evidence(FORMAT, Fork(shorter, leaf, str(proof))))
        return list(filter(self._findings.holds, found))

    def _latest(self, key: Verifier) -> tuple[str, Checkpoint]:
        served = self._remote.read("/log/checkpoint", most=_LARGEST_CHECKPOINT)
        try:
            return (note := served.decode(errors="replace")), Checkpoint.open(note, key)
        except Unproven as unproven:
            raise RemoteError(f"The server's checkpoint is no good: {unproven}.") from None

    def _served(self, size: int) -> Tree:
        return Tree(size, lambda tile: self._fetch(tile.path))

    def _download(self, size: int, signed: Checkpoint) -> None:
        if signed.size > size + _MOST_GROWTH:
            raise RemoteError(f"The log claims {signed.size:,} entries, which is too many to read.")
        state = self._state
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
        if forks := self.forks(note, signed):
            self._state.drop_checkpoint(note)
            self._findings.add("fork", f"The log has been rewritten. {sizes}", forks)
        elif signed.size < self.size:
            self._findings.add("log", f"The log has been cut short. {sizes}")
        else:
            self._findings.add("log", f"The log withholds the entries that it has signed. {sizes}")
        raise Diverged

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
            return  # Other kinds may repeat, and say nothing of a game's records.
        game = self._state.game(entry.game)
        if (earlier := game.ended if entry.is_last else game.started) is not None:
            text = f"The log has {entry.game} twice, as entries {earlier:,} and {number:,}."
            both = Evidence(FORMAT, entries=[self.logged(earlier), self.logged(number)])
            self._findings.add(f"entry {number}", text, [both])
            return
        game = game._replace(ended=number) if entry.is_last else game._replace(started=number)
        self._state.keep_game(game._replace(id=entry.game) if entry.is_public else game)
        if entry.is_last or entry.is_public:
            self._findings.clear(f"unstarted {game.digest}")
        if entry.is_last:
            self._state.count("ended" if entry.is_public else "unlisted")
            self._findings.clear(f"unlogged {game.digest}")
            self._findings.clear(f"overdue {game.digest}")
