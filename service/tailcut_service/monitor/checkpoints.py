"""Reconciling signed checkpoints, the server's or other people's, with the copy of the log."""

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from tailcut_projections.transparency.evidence import FORMAT, Evidence, Logged
from tailcut_projections.transparency.signed_notes import Verifier
from tailcut_projections.transparency.statements import Checkpoint, Proof
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import Kept, State


class Handed(NamedTuple):
    """Somebody else's checkpoint, as it was given to the monitor in a file."""

    source: str
    note: str
    entries: Sequence[Logged] = ()
    """The proof that the checkpoint came in, if any, paired with each entry that it may prove."""


def keep_handed(
    handed: Handed, key: Verifier, state: State, log: LogCopy, findings: Findings
) -> None:
    """Keep a checkpoint that `key` has signed, unless its proof already contradicts the copy."""
    for theirs in handed.entries if log.size else ():
        ours = log.logged(min(Proof.read(theirs.proof).number, log.size - 1))
        if findings.holds(both := Evidence(FORMAT, entries=[ours, theirs])):
            findings.add(f"fork {handed.note}", _of_another_history(handed.source), [both])
            return
    state.keep_checkpoint(Kept(handed.note, *Checkpoint.open(handed.note, key), handed.source))


def reconcile(state: State, log: LogCopy, findings: Findings, *, is_current: bool) -> None:
    """Drop each kept checkpoint that the copy confirms or disproves, and report the disproved.

    The others stay. They are a finding if the copy `is_current`, and so should have reached them.
    """
    ahead = []
    for kept in state.checkpoints():
        signed = Checkpoint(kept.size, kept.root)
        if log.has(signed):
            state.drop_checkpoint(kept.note)
        elif not log.key.has_signed(kept.note):
            if is_current:
                text = f"A retired key signed a log of {kept.size:,} entries that this one is not."
                findings.add_loss(text, kept.note.encode())
                state.drop_checkpoint(kept.note)
        elif kept.size <= log.size:
            _report_fork(kept, findings, log.forks(kept.note, signed))
            state.drop_checkpoint(kept.note)
        else:
            ahead.append(kept)
    for one, other in pairwise(ahead):
        if one.size == other.size and one.root != other.root:
            both = Evidence(FORMAT, checkpoints=[one.note, other.note])
            _report_fork(one if one.source else other, findings, [both])
    if not ahead:
        findings.clear("unreconciled")
    elif is_current:
        findings.add(
            "unreconciled",
            f"The server has signed a log of {ahead[-1].size:,} entries, and shows only "
            f"{log.size:,}. That checkpoint is kept until the log reaches it.",
        )


def _report_fork(kept: Kept, findings: Findings, evidence: Sequence[Evidence]) -> None:
    if kept.source:
        findings.add(f"fork {kept.note}", _of_another_history(kept.source), evidence)
    else:
        text = f"The log has been rewritten. The server signed other first {kept.size:,} entries."
        findings.add("fork", text, evidence)


def _of_another_history(source: str) -> str:
    return f"The server has signed two histories: {source} is not of the log that it shows here."
