"""Comparing a game's export with the log's entries about the game."""

from contextlib import suppress

from tailcut_projections.export import UnverifiedExport
from tailcut_projections.transparency.signed_notes import Unproven, Verifier, as_signed
from tailcut_projections.transparency.statements import (
    ENDED,
    IMPORTED,
    STARTED,
    LogEntry,
    Proof,
    concealed,
)


def entry_for(kind: str, export: UnverifiedExport) -> LogEntry | None:
    """Return the log entry of this kind that a well-formed export should have, or None."""
    wanted = "GameStarted" if kind == STARTED else "GameEnded"
    public = export.records[0]["event"].get("visibility") == "public"
    game = export.id if public else concealed(export.id)
    for record in export.records if kind == STARTED else reversed(export.records):
        if record["event"].get("type") == wanted:
            return LogEntry(kind, game, record["version"], record["hash"])
    return None


def proven_entry(export: UnverifiedExport, key: Verifier) -> tuple[LogEntry, Proof]:
    """Return the entry that a well-formed export's own proof covers, and that proof."""
    if not isinstance(export.proof, str):
        raise Unproven("there is none. Export the game with ?proof=true")
    proof = Proof.read(as_signed(export.proof))
    key.open(proof.checkpoint)
    for entry in filter(None, (entry_for(kind, export) for kind in (ENDED, IMPORTED))):
        with suppress(Unproven):
            proof.check(entry, key)
            return entry, proof
    raise Unproven("it is not a proof of this game, as this file has it")
