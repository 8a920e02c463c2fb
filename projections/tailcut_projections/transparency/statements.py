"""What a server signs: receipts, and checkpoints of a log of entries."""

import re
from hashlib import sha256
from typing import NamedTuple, Self

from tailcut_projections.transparency.merkle import (
    HASH_BYTES,
    Subtrees,
    leaf_hash,
    subtrees_through,
)
from tailcut_projections.transparency.signed_notes import (
    Malformed,
    Signer,
    Unproven,
    Verifier,
    decoded,
    encoded,
    unchecked_text,
)

STARTED, ENDED, IMPORTED = "started", "ended", "imported"
VOIDED, RESTORED = "voided", "restored"

_DIGEST = "sha256:"
_ID = "[A-Za-z0-9_-]{1,64}"
_RECORD = "([1-9][0-9]{0,9}) ([0-9a-f]{64})\n"
_NUMBER = "(0|[1-9][0-9]{0,18})"
_entry = re.compile(f"([a-z]+) ({_ID}|{_DIGEST}[0-9a-f]{{64}}) {_RECORD}").fullmatch
_receipt = re.compile(f"tailcut receipt v1\n(.+)\n({_ID}) {_RECORD}").fullmatch
_checkpoint = re.compile(f"(.+)\n{_NUMBER}\n(.+)\n(.+\n)*").fullmatch
PROOF_HEADING = "c2sp.org/tlog-proof@v1\n"
_proof = re.compile(
    f"{re.escape(PROOF_HEADING)}(?:extra (.*)\n)?index {_NUMBER}\n((?:.+\n)*)\n((?s:.*))"
).fullmatch


def concealed(game: str) -> str:
    """Return the digest by which the log names an unlisted game, whose id would grant access."""
    return game if game.startswith(_DIGEST) else _DIGEST + sha256(game.encode()).hexdigest()


class LogEntry(NamedTuple):
    """A line of the public log, which says that a game started, ended, came in or was ruled on."""

    kind: str
    game: str
    version: int
    hash: str

    @property
    def line(self) -> str:
        return f"{self.kind} {self.game} {self.version} {self.hash}\n"

    @property
    def is_last(self) -> bool:
        return self.kind in (ENDED, IMPORTED)

    @property
    def is_public(self) -> bool:
        return not self.game.startswith(_DIGEST)

    @classmethod
    def read(cls, line: str) -> Self:
        if not (found := _entry(line)):
            raise Unproven("an entry is not KIND GAME VERSION HASH")
        return cls(found[1], found[2], int(found[3]), found[4])


class Receipt(NamedTuple):
    """A server's statement that a game had this hash at this version."""

    game: str
    version: int
    hash: str

    def signed(self, signer: Signer) -> str:
        origin = signer.verifier.name
        return signer.sign(
            f"tailcut receipt v1\n{origin}\n{self.game} {self.version} {self.hash}\n"
        )

    @classmethod
    def open(cls, note: str, key: Verifier | None) -> Self:
        """Read a signed receipt, and check its signature unless `key` is None."""
        found = _receipt(key.open(note) if key else unchecked_text(note))
        if not found or (key and found[1] != key.name):
            raise Unproven("it is not a receipt")
        return cls(found[2], int(found[3]), found[4])


class Checkpoint(NamedTuple):
    """A server's statement of its log's number of entries and Merkle root."""

    size: int
    root: bytes

    def signed(self, signer: Signer) -> str:
        return signer.sign(f"{signer.verifier.name}\n{self.size}\n{encoded(self.root)}\n")

    @classmethod
    def open(cls, note: str, key: Verifier | None) -> Self:
        """Read a signed checkpoint, and check its signature unless `key` is None."""
        found = _checkpoint(key.open(note) if key else unchecked_text(note))
        if not found or (key and found[1] != key.name):
            raise Unproven("it is not a checkpoint of this log")
        return cls(int(found[2]), read_hash(found[3]))


class Proof(NamedTuple):
    """A proof that an entry is in the log, as c2sp.org/tlog-proof specifies."""

    number: int
    """The index of the entry in the log."""
    path: list[bytes]
    checkpoint: str
    extra: bytes = b""
    """The entry's line, in a proof that travels without the game."""

    def __str__(self) -> str:
        path = "".join(f"{encoded(sibling)}\n" for sibling in self.path)
        extra = f"extra {encoded(self.extra)}\n" if self.extra else ""
        return f"{PROOF_HEADING}{extra}index {self.number}\n{path}\n{self.checkpoint}"

    @classmethod
    def read(cls, text: str) -> Self:
        if not (found := _proof(text)):
            raise Malformed("it is not a tlog-proof")
        path = list(map(read_hash, found[3].splitlines()))
        return cls(int(found[2]), path, found[4], decoded(found[1] or ""))

    @property
    def entry(self) -> LogEntry:
        """The entry that the proof carries, which `check` has yet to confirm."""
        return LogEntry.read(self.extra.decode(errors="replace"))

    def subtrees(self, leaf: bytes, key: Verifier) -> Subtrees:
        """Check that the signed log has this leaf, and return all that the proof shows of it."""
        size, root = Checkpoint.open(self.checkpoint, key)
        known = subtrees_through(leaf, self.number, size, self.path)
        if known[0, size] != root:
            raise Unproven("it does not lead from this entry to the signed checkpoint")
        return known

    def check(self, entry: LogEntry, key: Verifier) -> Subtrees:
        return self.subtrees(leaf_hash(entry.line.encode()), key)


def read_hash(text: str) -> bytes:
    if len(found := decoded(text)) != HASH_BYTES:
        raise Malformed("it has a hash that is not of 32 bytes")
    return found
