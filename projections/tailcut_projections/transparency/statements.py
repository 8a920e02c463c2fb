"""What a server signs: receipts, and checkpoints of a log of entries."""

import re
from hashlib import sha256
from typing import NamedTuple, Self

from tailcut_projections.transparency.merkle import HASH_BYTES, leaf_hash, roots_through
from tailcut_projections.transparency.signed_notes import (
    Signer,
    Unproven,
    Verifier,
    decoded,
    encoded,
    unchecked_text,
)

STARTED, ENDED, IMPORTED = "started", "ended", "imported"

_DIGEST = "sha256:"
_ID = "[A-Za-z0-9_-]{1,64}"
_RECORD = "([1-9][0-9]{0,9}) ([0-9a-f]{64})\n"
_NUMBER = "(0|[1-9][0-9]{0,18})"
_entry = re.compile(f"([a-z]+) ({_ID}|{_DIGEST}[0-9a-f]{{64}}) {_RECORD}").fullmatch
_receipt = re.compile(f"tailcut receipt v1\n(.+)\n({_ID}) {_RECORD}").fullmatch
_checkpoint = re.compile(f"(.+)\n{_NUMBER}\n(.+)\n(.+\n)*").fullmatch
_PROOF_HEADING = "c2sp.org/tlog-proof@v1\n"
_proof = re.compile(
    f"{re.escape(_PROOF_HEADING)}(?:extra .*\n)?index {_NUMBER}\n((?:.+\n)*)\n((?s:.*))"
).fullmatch


def concealed(game: str) -> str:
    """Return the digest by which the log names an unlisted game, whose id would grant access."""
    return game if game.startswith(_DIGEST) else _DIGEST + sha256(game.encode()).hexdigest()


class LogEntry(NamedTuple):
    """One line of the public log, saying that a game started, ended or was imported."""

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
    def open(cls, note: str, key: Verifier) -> Self:
        if not (found := _checkpoint(key.open(note))) or found[1] != key.name:
            raise Unproven("it is not a checkpoint of this log")
        return cls(int(found[2]), read_hash(found[3]))


class Proof(NamedTuple):
    """A proof that an entry is in the log, as c2sp.org/tlog-proof specifies."""

    number: int
    """The index of the entry in the log."""
    path: list[bytes]
    checkpoint: str

    def __str__(self) -> str:
        path = "".join(f"{encoded(sibling)}\n" for sibling in self.path)
        return f"{_PROOF_HEADING}index {self.number}\n{path}\n{self.checkpoint}"

    @classmethod
    def read(cls, text: str) -> Self:
        if not (found := _proof(text)):
            raise Unproven("it is not a tlog-proof")
        return cls(int(found[1]), list(map(read_hash, found[2].splitlines())), found[3])

    def log_up_to(self, leaf: bytes, key: Verifier) -> Checkpoint:
        """Check that the log has this leaf, and return the log's checkpoint just after the leaf."""
        size, root = Checkpoint.open(self.checkpoint, key)
        whole, so_far = roots_through(leaf, self.number, size, self.path)
        if whole != root:
            raise Unproven("it does not lead from this entry to the signed checkpoint")
        return Checkpoint(self.number + 1, so_far)

    def check(self, entry: LogEntry, key: Verifier) -> None:
        self.log_up_to(leaf_hash(entry.line.encode()), key)


def read_hash(text: str) -> bytes:
    if len(found := decoded(text)) != HASH_BYTES:
        raise Unproven("it has a hash that is not of 32 bytes")
    return found
