"""Evidence of cheating: signed statements that contradict each other or the rules."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.registry import Registry
from tailcut_projections.audit import audit, needs_newer_release
from tailcut_projections.export import FORMATS, UnverifiedExport
from tailcut_projections.transparency.games import entry_for
from tailcut_projections.transparency.merkle import Subtrees
from tailcut_projections.transparency.signed_notes import Unproven, Verifier, as_signed
from tailcut_projections.transparency.statements import (
    STARTED,
    Checkpoint,
    LogEntry,
    Proof,
    Receipt,
    concealed,
    read_hash,
)

FORMAT: Literal["tailcut-evidence/1"] = "tailcut-evidence/1"

_Few = Meta(max_length=16)
_Claim = LogEntry | Receipt


class Logged(Struct, frozen=True):
    """A line of the log, with the proof that the log includes the line."""

    entry: str
    proof: str


class Fork(Struct, frozen=True):
    """A signed checkpoint, and a proof that another checkpoint has a different history."""

    checkpoint: str
    leaf: str
    proof: str
    """The proof of `leaf`, which another checkpoint has at the last index of `checkpoint`."""


class Evidence(Struct, frozen=True, omit_defaults=True):
    """A file of signed statements that anybody with the server's public key can confirm."""

    format: Literal["tailcut-evidence/1"]
    fork: Fork | None = None
    entries: Annotated[list[Logged], _Few] = []
    receipts: Annotated[list[str], _Few] = []
    export: UnverifiedExport | None = None
    checkpoints: Annotated[list[str], _Few] = []


def confirm(evidence: Evidence, key: Verifier, registry: Registry) -> str:
    """Return the misdeed that the evidence proves of the key's holder, or raise Unproven."""
    for finding in _findings(evidence, key, registry):
        return finding
    raise Unproven("nothing that is signed in it contradicts anything else")


def _findings(evidence: Evidence, key: Verifier, registry: Registry) -> Iterator[str]:
    logs: list[Subtrees] = []
    notes = list(evidence.checkpoints)
    if fork := evidence.fork:
        notes.append(fork.checkpoint)
        logs.append(Proof.read(as_signed(fork.proof)).subtrees(read_hash(fork.leaf), key))
    for note in notes:
        size, root = Checkpoint.open(as_signed(note), key)
        logs.append({(0, size): root})
    entries = []
    for logged in evidence.entries:
        entry, proof = LogEntry.read(logged.entry), Proof.read(as_signed(logged.proof))
        logs.append(proof.check(entry, key))
        if entry.is_last or entry.kind == STARTED:  # Other kinds may repeat.
            entries.append((proof.number, entry))
    for log, other in combinations(logs, 2):
        if ends := [span[1] for span in log.keys() & other.keys() if log[span] != other[span]]:
            yield f"The server signed two logs that differ in their first {min(ends):,} entries."
    for (here, one), (there, another) in combinations(entries, 2):
        if _same_game(one, another) and one.is_last == another.is_last and here != there:
            yield f"The server logged the {'end' if one.is_last else 'start'} of {one.game} twice."
    claims: list[_Claim] = [entry for _, entry in entries]
    claims += [Receipt.open(as_signed(note), key) for note in evidence.receipts]
    for pair in combinations(claims, 2):
        if _same_game(*pair) and _conflict(*sorted(pair, key=lambda claim: claim.version)):
            yield f"The server signed two different histories of {pair[0].game}."
    if evidence.export:
        yield from _about_the_game(evidence.export, claims, registry)


def _same_game(one: _Claim, other: _Claim) -> bool:
    return concealed(one.game) == concealed(other.game)


def _conflict(earlier: _Claim, later: _Claim) -> bool:
    if earlier.version == later.version:
        return earlier.hash != later.hash
    return isinstance(earlier, LogEntry) and earlier.is_last


def _about_the_game(
    export: UnverifiedExport, claims: Sequence[_Claim], registry: Registry
) -> Iterator[str]:
    """Yield what an export proves. Anybody can forge one, so its last hash must be signed."""
    # No hash covers the format, and an older one would make a new event look illegal.
    report = audit(replace(export, format=FORMATS[-1]), registry)
    if not {"records", "commitment", "chain"} <= {it.name for it in report.checks if it.ok}:
        return
    hashes = {record["version"]: record["hash"] for record in export.records}
    claims = [claim for claim in claims if concealed(claim.game) == concealed(export.id)]
    if (len(hashes), hashes[len(hashes)]) not in [(it.version, it.hash) for it in claims]:
        return
    for claim in claims:
        if hashes.get(claim.version) != claim.hash:
            yield f"The server signed two different histories of {export.id}."
        elif isinstance(claim, LogEntry) and claim != entry_for(claim.kind, export):
            yield f"The server's log misdescribes {export.id}: {claim.line.strip()}"
    if not report.valid and not needs_newer_release(report):
        yield f"The server signed {export.id}, which breaks the rules. {report.checks[0].detail}"
