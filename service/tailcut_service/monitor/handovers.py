"""Following a log from one key to the next, and reporting what was lost on the way."""

from collections.abc import Callable, Sequence
from contextlib import suppress

from msgspec import Struct

from tailcut_projections.transparency.handover import Handover
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_projections.transparency.statements import Checkpoint
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import State

_MOST_NAMED = 10


class Retired(Struct):
    """What a server publishes of an earlier key. None of it has been checked."""

    key: str
    handover: str
    checkpoint: str | None = None


class KeyChange:
    """The monitor's check of a server whose key is not the one that signed the copy of the log.

    The new log is always compared with the copy. It takes the copy's place only if the old key has
    signed the handover, or if the monitor's owner has named the new key.
    """

    def __init__(
        self,
        state: State,
        log: LogCopy,
        findings: Findings,
        new: Verifier,
        retired: Sequence[Retired],
    ) -> None:
        self._state = state
        self._log = log
        self._findings = findings
        self._new = new
        self._retired = retired

    def follow(
        self, known: Sequence[str], pinned: Verifier | None, tell: Callable[[str], None]
    ) -> bool:
        """Return whether the state now has the new key's log. `known` are the folder's keys."""
        state, findings, old, new = self._state, self._findings, self._log.key, self._new
        steps = self._steps_from(known)
        is_signed = steps and str(steps[0][0].old) == str(old)
        is_signed = is_signed and all(it.old.has_signed(note) for it, note in steps)
        is_accepted = is_signed or (steps and str(pinned) == str(new))
        other_key = f"The server's key is {str(new)[:300]}, and not {old}."
        if not is_accepted and (findings.stands("key") or not self._log.size):
            findings.add("key", other_key)
            return False
        self._check_last_checkpoint()
        reasons = "; ".join(it.reason[:200] for it, _ in steps)
        state.db.commit()
        try:
            signed, lost = self._log.replace_with(new)
            if steps and not _is_start_of(steps[-1][0].last, signed, state):
                raise Unproven("it does not begin with the log that the handover names")
        except Unproven as unproven:
            state.db.rollback()
            findings.add("key", f"{other_key} The new log cannot be followed: {unproven}.")
            return False
        except BaseException:
            state.db.rollback()
            raise
        if not is_accepted:
            state.db.rollback()
            advice = f" The old key has not signed the handover, whose reason is: {reasons}."
            advice += " To accept the new key, give it as --key."
            findings.add("key", f"{other_key} {self._account_of(lost)}{advice if steps else ''}")
            return False
        state.note("retired", " ".join(dict.fromkeys([*known, *(str(it.old) for it, _ in steps)])))
        findings.key = new
        findings.clear("key")
        tell(f"The server has replaced its key with {new}. Its reason: {reasons}")
        if lost:
            findings.add_loss(self._account_of(lost), b"".join(lost))
        else:
            tell(self._account_of(lost))
        state.db.commit()
        return True

    def _steps_from(self, known: Sequence[str]) -> list[tuple[Handover, str]]:
        """Return the shortest run of handovers, with their notes, from a known key to the new."""
        steps: list[tuple[Handover, str]] = []
        wanted = str(self._new)
        with suppress(Unproven):
            for retired in reversed(self._retired):
                if str((handover := Handover.open(retired.handover)).new) != wanted:
                    break
                steps.insert(0, (handover, retired.handover))
                if (wanted := str(handover.old)) in known:
                    return steps
        return []

    def _check_last_checkpoint(self) -> None:
        """Report a fork if the old key itself has signed a log that contradicts the copy."""
        for note in (it.checkpoint for it in self._retired if it.key == str(self._log.key)):
            with suppress(Unproven):
                if note and (forks := self._log.forks(note, Checkpoint.open(note, self._log.key))):
                    text = "The log was rewritten before its key was replaced."
                    self._findings.add("fork", text, forks)

    def _account_of(self, lost: Sequence[bytes]) -> str:
        held = f"the {self._log.size:,} entries of the old one"
        if not lost:
            return f"The new log has all {held}."
        named = (
            b" ".join(line.split()[:2]).decode(errors="replace") for line in lost[:_MOST_NAMED]
        )
        more = f", and {len(lost) - _MOST_NAMED:,} more" if len(lost) > _MOST_NAMED else ""
        return f"The new log has lost or changed {len(lost):,} of {held}: {', '.join(named)}{more}."


def _is_start_of(earlier: Checkpoint, log: Checkpoint, state: State) -> bool:
    return earlier.size <= log.size and state.tree(earlier.size).root() == earlier.root
