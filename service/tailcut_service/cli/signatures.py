"""Keys and receipts, as people hand them to a command."""

import json
import re
from pathlib import Path
from typing import NamedTuple

import click

from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_projections.transparency.statements import Receipt
from tailcut_service.cli.paths import expanded

_LARGEST_RECEIPT = 1 << 20


class KeptReceipt(NamedTuple):
    """A receipt that a player has kept: a record's hash, perhaps in a signed note."""

    label: str
    hash: str
    note: str | None = None
    """The signed note, or None for a bare hash."""


def read_key(context: click.Context, option: click.Parameter, given: str | None) -> Verifier | None:
    try:
        return None if given is None else Verifier.read(given.strip().strip('"'))
    except Unproven as malformed:
        raise click.BadParameter(f"{malformed}.") from None


def read_receipts(
    context: click.Context, option: click.Parameter, given: list[str]
) -> list[KeptReceipt]:
    """Read the receipts before any game, so that a bad paste cannot look like a failed audit."""
    return [_receipt(text) for text in given]


def _receipt(given: str) -> KeptReceipt:
    if re.fullmatch("[0-9a-f]{64}", typed := given.strip().lower()):
        return KeptReceipt(typed, typed)
    try:
        with Path(expanded(given)).open("rb") as file:
            saved = file.read(_LARGEST_RECEIPT)
        # Editors and shells change a file's encoding and its line ends, but not what was signed.
        lines = saved.decode(json.detect_encoding(saved)).strip().splitlines()
        note = "".join(f"{line}\n" for line in lines)
        return KeptReceipt(given, Receipt.open(note, None).hash, note)
    except OSError as error:
        raise click.BadParameter(
            "a receipt is a record's whole hash, which is 64 hex digits, or a signed receipt's "
            f"file ({error.strerror})."
        ) from None
    except (Unproven, UnicodeError):
        raise click.BadParameter(f"{given} does not hold one signed receipt.") from None
