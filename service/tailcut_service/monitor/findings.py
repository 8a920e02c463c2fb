"""What a monitor has found. A finding stands, from run to run, until its cause has gone."""

from collections.abc import Callable, Iterable
from hashlib import sha256

from tailcut_domain.registry import RULESETS
from tailcut_projections.ascii_json import ascii_json
from tailcut_projections.transparency.evidence import Evidence, confirm
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_service.monitor.state import State

LOST = "lost"

_MOST_AT_ONCE = 1_000


class TooMany(Exception):
    """The error that stops a run with many findings, so that a server cannot fill the disk."""


class Findings:
    """The monitor's standing findings, which every check adds to and clears by subject.

    A finding is stored and announced once. Evidence is written to a file only if it proves
    something.
    """

    def __init__(self, state: State, key: Verifier, tell: Callable[[str], None]) -> None:
        self._state = state
        self.key = key
        self._tell = tell
        self._new = 0

    def add(self, subject: str, text: str, evidence: Iterable[Evidence] = ()) -> None:
        """Record a finding unless it stands already, with the first `evidence` that holds."""
        if self.stands(subject):
            return
        if self._new == _MOST_AT_ONCE:
            raise TooMany(f"Stopped after {_MOST_AT_ONCE:,} new findings. Run it again to go on.")
        if proof := next(filter(self.holds, evidence), None):
            path = self._state.write_file(_file_name(subject), ascii_json(proof) + b"\n")
            text += f" The evidence is in {path}"
        text = text.encode(errors="backslashreplace").decode()
        self._state.db.execute("INSERT INTO findings VALUES (?, ?)", [subject, text])
        self._new += 1
        self._tell(text)

    def clear(self, subject: str) -> None:
        self._state.db.execute("DELETE FROM findings WHERE subject = ?", [subject])

    def clear_all(self, kind: str) -> None:
        """Clear the findings whose subject begins with this word."""
        self._state.db.execute("DELETE FROM findings WHERE subject LIKE ?", [f"{kind} %"])

    def stands(self, subject: str) -> bool:
        found = self._state.db.execute("SELECT 1 FROM findings WHERE subject = ?", [subject])
        return found.fetchone() is not None

    def is_proven(self, subject: str) -> bool:
        return (self._state.folder / _file_name(subject)).exists()

    def holds(self, evidence: Evidence) -> bool:
        try:
            confirm(evidence, self.key, RULESETS)
        except Unproven:
            return False
        return True

    def add_loss(self, text: str, lost: bytes) -> None:
        """Record that the log no longer has something that a retired key signed, and save that."""
        digest = sha256(lost).hexdigest()[:16]
        path = self._state.write_file(f"lost-{digest}.txt", lost)
        self.add(
            f"{LOST} {digest}", f"{text} See {path}. To accept the loss, run with --key {self.key}"
        )


def _file_name(subject: str) -> str:
    return f"evidence-{sha256(subject.encode()).hexdigest()[:16]}.json"
