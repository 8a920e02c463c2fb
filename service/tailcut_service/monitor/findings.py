"""What a monitor has found. A finding stands, from run to run, until its cause has gone."""

from collections.abc import Callable, Iterable
from hashlib import sha256
from pathlib import Path

import msgspec

from tailcut_domain.registry import RULESETS
from tailcut_projections.transparency.evidence import Evidence, confirm
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_service.monitor.state import State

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
        self._key = key
        self._tell = tell
        self._new = 0

    def add(self, subject: str, text: str, evidence: Iterable[Evidence] = ()) -> None:
        """Record a finding unless it stands already, with the first `evidence` that holds."""
        db = self._state.db
        if db.execute("SELECT 1 FROM findings WHERE subject = ?", [subject]).fetchone():
            return
        if self._new == _MOST_AT_ONCE:
            raise TooMany(f"Stopped after {_MOST_AT_ONCE:,} new findings. Run it again to go on.")
        if path := next(filter(None, (self._save(subject, it) for it in evidence)), None):
            text += f" The evidence is in {path}"
        text = text.encode(errors="backslashreplace").decode()
        db.execute("INSERT INTO findings VALUES (?, ?)", [subject, text])
        self._new += 1
        self._tell(text)

    def clear(self, subject: str) -> None:
        self._state.db.execute("DELETE FROM findings WHERE subject = ?", [subject])

    def is_proven(self, subject: str) -> bool:
        return self._path(subject).exists()

    def _path(self, subject: str) -> Path:
        return self._state.folder / f"evidence-{sha256(subject.encode()).hexdigest()[:16]}.json"

    def _save(self, subject: str, evidence: Evidence) -> str | None:
        try:
            confirm(evidence, self._key, RULESETS)
        except Unproven:
            return None
        path = self._path(subject)
        draft = path.with_suffix(".partial")
        draft.write_bytes(msgspec.json.encode(evidence) + b"\n")
        return str(draft.replace(path))
