"""The note by which a log passes from one key to the next."""

import re
from typing import NamedTuple, Self

from tailcut_projections.transparency.signed_notes import (
    Malformed,
    Signer,
    Verifier,
    encoded,
    unchecked_text,
)
from tailcut_projections.transparency.statements import Checkpoint, read_hash

_HEADING = "tailcut handover v1\n"
_handover = re.compile(f"{_HEADING}(.+)\n(.+)\n(0|[1-9][0-9]{{0,18}}) (.+)\n(.+)\n").fullmatch


class Handover(NamedTuple):
    """An operator's statement that a new key takes over the log as it stood at `last`."""

    old: Verifier
    new: Verifier
    last: Checkpoint
    reason: str

    def signed(self, new: Signer, old: Signer | None) -> str:
        """Return the note, signed by the new key and, unless it is lost, by the old."""
        size, root = self.last
        text = f"{_HEADING}{self.old}\n{self.new}\n{size} {encoded(root)}\n{self.reason}\n"
        return new.sign(text) + (old.signature_line(text) if old else "")

    @classmethod
    def open(cls, note: str) -> Self:
        """Read a handover that its new key has signed. The old key's signature is not checked."""
        if not (found := _handover(unchecked_text(note))):
            raise Malformed("it is not a handover")
        old, new = Verifier.read(found[1]), Verifier.read(found[2])
        new.open(note)
        return cls(old, new, Checkpoint(int(found[3]), read_hash(found[4])), found[5])
