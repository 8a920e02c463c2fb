"""Keys, receipts, checkpoints and players' records, as people hand them to a command."""

import json
import re
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import click
import msgspec

from tailcut_projections.audit.chain import read_entries
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.player_record import FORMAT, PlayerRecord
from tailcut_projections.story.words import printable
from tailcut_projections.transparency.evidence import Logged
from tailcut_projections.transparency.games import entry_for
from tailcut_projections.transparency.signed_notes import Malformed, Unproven, Verifier, as_signed
from tailcut_projections.transparency.statements import (
    ENDED,
    IMPORTED,
    PROOF_HEADING,
    Checkpoint,
    LogEntry,
    Proof,
    Receipt,
)
from tailcut_service.cli.paths import expanded
from tailcut_service.exports.files import MOST_GAME
from tailcut_service.monitor.checkpoints import Handed

_is_hash = re.compile("[0-9a-f]{64}").fullmatch


class KeptReceipt(NamedTuple):
    """A receipt that a player has kept: a record's hash, perhaps in a signed note or a proof."""

    label: str
    hash: str
    claim: Receipt | LogEntry | None = None
    """What the note or the proof says of a game, or None for a bare hash."""
    text: str = ""

    def check(self, key: Verifier) -> None:
        if isinstance(self.claim, LogEntry):
            Proof.read(self.text).check(self.claim, key)
        elif self.claim:
            Receipt.open(self.text, key)


def read_key(context: click.Context, option: click.Parameter, given: str | None) -> Verifier | None:
    try:
        return None if given is None else Verifier.read(given.strip().strip('"'))
    except Unproven as malformed:
        raise click.BadParameter(f"{malformed}.") from None


def read_receipts(
    context: click.Context, option: click.Parameter, given: Sequence[str]
) -> list[KeptReceipt]:
    """Read the receipts before any game, so that a bad paste cannot look like a failed audit."""
    return [_receipt(text) for text in given]


def read_checkpoints(
    context: click.Context, option: click.Parameter, given: Sequence[Path]
) -> list[Handed]:
    return [_checkpoint(file) for file in given]


def read_records(
    context: click.Context, option: click.Parameter, given: Sequence[Path]
) -> dict[str, PlayerRecord]:
    """Read players' records, and return them by their files' names."""
    return {str(file): _record(file) for file in given}


def _receipt(given: str) -> KeptReceipt:
    if _is_hash(typed := given.strip().strip('"').lower()):
        return KeptReceipt(typed, typed)
    wanted = "a signed receipt, or a record's whole hash, which is 64 hex digits"
    with _reading(given, wanted):
        text = _note_in(_saved(Path(expanded(given))), "receipt", "start_proof")
        if _is_hash(bare := text.strip().lower()):
            return KeptReceipt(given, bare)
        is_proof = text.startswith(PROOF_HEADING)
        claim = Proof.read(text).entry if is_proof else Receipt.open(text, None)
        return KeptReceipt(given, claim.hash, claim, text)


def _checkpoint(file: Path) -> Handed:
    with _reading(file, "a checkpoint or a proof"):
        text = _note_in(saved := _saved(file), "proof", "start_proof")
        proof = Proof.read(text) if text.startswith(PROOF_HEADING) else None
        Checkpoint.open(note := proof.checkpoint if proof else text, None)
        lines = [proof.extra.decode(errors="replace")] if proof and proof.extra else []
        if isinstance(saved, dict) and "records" in saved:
            export = msgspec.convert(saved, UnverifiedExport)
            if export.records and not read_entries(export)[1]:
                ends = (entry_for(kind, export) for kind in (ENDED, IMPORTED))
                lines += [entry.line for entry in ends if entry]
        return Handed(str(file), note, [Logged(line, text) for line in lines if proof])


def _record(file: Path) -> PlayerRecord:
    with _reading(file, "a player's record"):
        if not isinstance(saved := _saved(file), dict) or saved.get("format") != FORMAT:
            raise Malformed(f'it is not JSON with "format": "{FORMAT}"')
        return msgspec.convert(saved, PlayerRecord)


@contextmanager
def _reading(file: Path | str, wanted: str) -> Iterator[None]:
    try:
        yield
    except (OSError, ValueError, RecursionError, msgspec.ValidationError) as error:
        cause = getattr(error, "strerror", error)
        raise click.BadParameter(
            printable(f"Give {wanted}. Cannot read {file}: {cause}.")
        ) from None


def _saved(file: Path) -> Any:
    """Return a file's text, or its value if it is JSON, whatever an editor has saved it as."""
    with file.open("rb") as stream:
        saved = stream.read(2 * MOST_GAME)
    if not (text := saved.decode(json.detect_encoding(saved), "replace").strip()):
        raise Malformed("it is empty")
    return json.loads(text, strict=False) if text[0] in '"{' else text


def _note_in(saved: Any, *fields: str) -> str:
    """Return the note or proof that was saved alone, or as one of these fields of an object."""
    found = [saved.get(it) for it in fields] if isinstance(saved, dict) else [saved]
    if (text := next((it for it in found if isinstance(it, str)), None)) is None:
        raise Malformed(f"it is JSON with no {' or '.join(fields)}")
    return as_signed(text)
