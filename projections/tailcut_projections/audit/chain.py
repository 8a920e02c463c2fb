"""The checks that need no rules: the records' form, the commitment and the hash chain."""

import re
from collections.abc import Sequence
from datetime import datetime
from typing import Any

from msgspec import Raw, Struct

from tailcut_domain.chance import commitment
from tailcut_domain.table.records import canonical, instant, link
from tailcut_projections.audit.report import Fault, quote
from tailcut_projections.export import UnverifiedExport

_FIELDS = {"version", "at", "event", "hash"}
_is_hex_256 = re.compile("[0-9a-f]{64}").fullmatch
is_id = re.compile("[A-Za-z0-9_-]{1,64}").fullmatch


class Entry(Struct, frozen=True, gc=False):
    """A well-formed record, whose event is canonical JSON of exactly the fields given."""

    version: int
    at: str
    event: bytes
    hash: str


def read_entries(export: UnverifiedExport) -> tuple[list[Entry], Fault | None]:
    """Return the records before the first malformed one, and that record's fault, if any."""
    entries: list[Entry] = []
    if not is_id(export.id):
        return entries, Fault("records", 1, "expected a game id of 1 to 64 of A-Z a-z 0-9 _ -.")
    at = None
    for version, given in enumerate(export.records, 1):
        try:
            entry = _entry(given, version, at)
        except Fault as fault:
            return entries, fault
        entries.append(entry)
        at = entry.at
    return entries, None


def committed_seed(export: UnverifiedExport, stored_seed: object) -> bytes:
    """Return the game's seed, or raise a Fault unless `GameCreated` committed to that seed."""
    promised = _field(export.records[0], "GameCreated", "commitment") if export.records else None
    if promised is None:
        raise Fault("commitment", 1, "expected GameCreated, with a commitment of 64 hex digits.")
    version, seed = _find_seed(export.records, stored_seed)
    if commitment(seed) == promised:
        return seed
    if _keys_the_chain(seed, export):
        problem = f"expected the commitment {commitment(seed)}, the SHA-256 of the game's seed"
        raise Fault("commitment", 1, f"{problem}, but found {promised}.")
    problem = f"expected a seed whose SHA-256 is the commitment {promised}"
    raise Fault("commitment", version, f"{problem}, but this one's is {commitment(seed)}.")


def check_chain(game_id: str, entries: Sequence[Entry], seed: bytes) -> None:
    previous = game_id
    for entry in entries:
        previous = link(seed, previous, entry.version, entry.at, Raw(entry.event))
        if entry.hash != previous:
            problem = f"expected the hash {previous}, but found {entry.hash}."
            raise Fault("chain", entry.version, problem)


def _entry(given: Any, version: int, previous_at: str | None) -> Entry:
    if type(given) is not dict or given.keys() != _FIELDS:
        raise _malformed(version, "an object of exactly at, event, hash and version", given)
    at, event, chained = given["at"], given["event"], given["hash"]
    if type(given["version"]) is not int or given["version"] != version:
        raise _malformed(version, f"version {version}", given["version"])
    if previous_at is None or at != previous_at:
        if not _is_instant(at):
            raise _malformed(version, "a time such as 2026-12-25T10:00:00.000Z", at)
        if previous_at and at < previous_at:
            raise _malformed(version, f"a time no earlier than {previous_at}", at)
    if type(chained) is not str or not _is_hex_256(chained):
        raise _malformed(version, "a hash of 64 lower-case hex digits", chained)
    if type(event) is not dict or (json := _json(event)) is None:
        raise _malformed(version, "an event", event)
    return Entry(version, at, json, chained)


def _is_instant(at: object) -> bool:
    # The bounds leave room to add any turn's length.
    if type(at) is not str or not "1970" <= at < "9999" or not at.endswith("Z"):
        return False
    try:
        return instant(datetime.fromisoformat(at)) == at
    except ValueError:
        return False


def _json(value: object) -> bytes | None:
    try:
        return canonical(value)
    except (UnicodeError, ValueError, OverflowError, RecursionError):
        return None


def _malformed(version: int, expected: str, value: object) -> Fault:
    json = _json(value)
    found = "a value that has no canonical JSON" if json is None else quote(json)
    return Fault("records", version, f"expected {expected}, but found {found}.")


def _find_seed(records: Sequence[Any], stored_seed: object) -> tuple[int, bytes]:
    """Return the version of the record that holds the seed, and the seed."""
    for version in range(len(records), 0, -1):
        if revealed := _field(records[version - 1], "GameEnded", "seed"):
            return version, bytes.fromhex(revealed)
    if type(stored_seed) is str and _is_hex_256(stored_seed):
        return 1, bytes.fromhex(stored_seed)
    problem = "expected the game to end with GameEnded, and a seed of 64 hex digits."
    raise Fault("commitment", len(records), problem)


def _field(given: Any, event_type: str, name: str) -> str | None:
    """Return a 256-bit hex field of the record's event, or None unless the event has that type."""
    event = given.get("event") if type(given) is dict else None
    if type(event) is not dict or event.get("type") != event_type:
        return None
    value = event.get(name)
    return value if type(value) is str and _is_hex_256(value) else None


def _keys_the_chain(seed: bytes, export: UnverifiedExport) -> bool:
    """Tell whether the seed gives the second hash, in which case the commitment was changed."""
    entries, _ = read_entries(UnverifiedExport(export.id, {}, export.records[:2]))
    if len(entries) < 2:
        return False
    first, second = entries
    return link(seed, first.hash, second.version, second.at, Raw(second.event)) == second.hash
