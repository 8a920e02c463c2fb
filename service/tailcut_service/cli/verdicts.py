"""What `tailcut verify` says of each game and each piece of evidence."""

import sqlite3
from collections import Counter

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import Audit, needs_newer_release
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.story.words import counted
from tailcut_projections.transparency.evidence import Evidence, confirm
from tailcut_projections.transparency.games import proven_entry
from tailcut_projections.transparency.signed_notes import Malformed, OtherKey, Unproven, Verifier
from tailcut_projections.transparency.statements import IMPORTED
from tailcut_service.cli.keepsakes import KEY_HINT, Keepsakes
from tailcut_service.cli.output import FAILED, UNREADABLE, say

_LONGEST_ID = 64


class Verdicts:
    """The verdicts of one `tailcut verify`. Each is printed at once, and only counts are kept."""

    def __init__(self, keepsakes: Keepsakes, key: Verifier | None) -> None:
        self._key = key
        self._keepsakes = keepsakes
        self._games = Counter[str]()
        self._evidence = Counter[str]()
        # A database with no name spills to disk, so that memory stays flat.
        self._hashes = sqlite3.connect("")
        self._hashes.execute("CREATE TABLE hashes (subject PRIMARY KEY, hash) WITHOUT ROWID")

    def close(self) -> None:
        self._hashes.close()

    def add(
        self, export: UnverifiedExport, report: Audit, where: str = "", so_far: str = ""
    ) -> None:
        # A game that needs a newer release has sound hashes, and comparing those needs no rules.
        too_new = needs_newer_release(report)
        faults = [f"{it.name}: {it.detail}" for it in report.checks if not (it.ok or too_new)]
        proven = unread = None
        try:
            proven = self._proven(export, self._key) if self._key and not faults else None
        except Malformed as malformed:
            unread = f"Its proof cannot be read: {malformed}. Save the export again."
        except OtherKey as other:
            faults.append(f"proof: {other}. {KEY_HINT}")
        except Unproven as unproven:
            faults.append(f"proof: {unproven}.")
        if not faults and not self._is_only_hash(export.id, export.records[-1]["hash"]):
            culprit = "The key's holder logged both." if proven else "Either may be the false one."
            faults.append(
                f"history: an earlier game here has this id, and different records. {culprit}"
            )
        if faults:
            self._games["invalid"] += 1
            say(f"{export.id[:_LONGEST_ID]}: INVALID{where}")
        elif too_new or unread:
            self._games["newer" if too_new else "unread"] += 1
            say(f"{export.id}: not checked{where}. {unread or report.checks[0].detail}")
        else:
            self._games["valid"] += 1
            say(f"{export.id}: valid{so_far}, {counted(len(export.records), 'record')}")
        held = self._keepsakes.held_by(export, logged=bool(proven), too_new=too_new)
        for remark in faults or filter(None, [proven, *held]):
            say(f"  {remark}")

    def add_evidence(self, evidence: Evidence, place: str, key: Verifier) -> None:
        try:
            say(f"{place}: evidence CONFIRMED. {confirm(evidence, key, RULESETS)}")
            self._evidence["confirmed"] += 1
        except Malformed as malformed:
            say(f"{place}: a part of this evidence cannot be read: {malformed}.", err=True)
            self._evidence["unread"] += 1
        except Unproven as unproven:
            say(f"{place}: this evidence FAILS, and shows nothing: {unproven}.")
            self._evidence["failed"] += 1

    def conclude(self, unreadable: int = 0) -> int:
        """Print what no game bore out and the totals, and return the exit code."""
        games, evidence, failures = self._games, self._evidence, self._keepsakes.failures()
        for line in failures:
            say(line)
        others = f", {games['newer']:,} for a newer release" if games["newer"] else ""
        others += f", {games['unread']:,} with an unreadable proof" if games["unread"] else ""
        unread = f" {counted(unreadable, 'file')} could not be read." if unreadable else ""
        if games or unreadable or not evidence:
            total = counted(games.total(), "game")
            say(f"{total}: {games['valid']:,} valid, {games['invalid']:,} not{others}.{unread}")
        if (games["invalid"] or failures or evidence["failed"]) and not unreadable:
            return FAILED
        unchecked = games["newer"] + games["unread"] + evidence["unread"]
        return UNREADABLE if unreadable or unchecked or self._keepsakes.unchecked else 0

    def _proven(self, export: UnverifiedExport, key: Verifier) -> str:
        entry, proof = proven_entry(export, key)
        subtrees = proof.check(entry, key).items()
        if ends := [span[1] for span, it in subtrees if not self._is_only_hash(str(span), it)]:
            raise Unproven(
                f"this and an earlier game's are from two logs that differ in their first "
                f"{min(ends):,} entries. The key's holder signed both, as the two prove to anybody"
            )
        how = (
            "It was imported to, not played at," if entry.kind == IMPORTED else "It was recorded by"
        )
        return f"{how} {key.name}, whose log has it as entry {proof.number:,}."

    def _is_only_hash(self, subject: str, hashed: str | bytes) -> bool:
        """Return whether no earlier game gave another hash for this game or range of the log."""
        self._hashes.execute("INSERT OR IGNORE INTO hashes VALUES (?, ?)", [subject, hashed])
        ((first,),) = self._hashes.execute("SELECT hash FROM hashes WHERE subject = ?", [subject])
        return bool(first == hashed)
