"""What `tailcut verify` says of each game, receipt and piece of evidence."""

import sqlite3
from collections import Counter
from collections.abc import Iterator, Sequence

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import Audit, needs_newer_release, receipt_version
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.story.words import counted
from tailcut_projections.transparency.evidence import Evidence, confirm
from tailcut_projections.transparency.games import proven_entry
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_projections.transparency.statements import IMPORTED, Receipt
from tailcut_service.cli.output import FAILED, UNREADABLE, say
from tailcut_service.cli.signatures import KeptReceipt

_LONGEST_ID = 64


class Verdicts:
    """The verdicts of one `tailcut verify`. Each is printed at once, and only counts are kept."""

    def __init__(self, receipts: Sequence[KeptReceipt], key: Verifier | None) -> None:
        self._key = key
        self._unproven = dict.fromkeys(receipts, "no valid game here has a record with that hash.")
        self._games = Counter[str]()
        self._evidence = Counter[bool]()
        # A database with no name spills to disk, so that memory stays flat.
        self._histories = sqlite3.connect("")
        self._histories.execute("CREATE TABLE games (id PRIMARY KEY, hash) WITHOUT ROWID")

    def close(self) -> None:
        self._histories.close()

    def add(
        self, export: UnverifiedExport, report: Audit, where: str = "", so_far: str = ""
    ) -> None:
        if needs_newer_release(report):
            self._games["newer"] += 1
            say(f"{export.id}: not checked{where}. {report.checks[0].detail}")
            return
        faults = [f"{check.name}: {check.detail}" for check in report.checks if not check.ok]
        proven = None
        try:
            proven = _proven(export, self._key) if self._key and not faults else None
        except Unproven as unproven:
            faults.append(f"proof: {unproven}.")
        if not faults and not self._is_only_history(export):
            culprit = "The key's holder logged both." if proven else "Either may be the false one."
            faults.append(
                f"history: an earlier game here has this id, and different records. {culprit}"
            )
        self._games["invalid" if faults else "valid"] += 1
        if faults:
            say(f"{export.id[:_LONGEST_ID]}: INVALID{where}")
        else:
            say(f"{export.id}: valid{so_far}, {counted(len(export.records), 'record')}")
        for remark in faults or filter(None, [proven, *self._receipts_in(export, bool(proven))]):
            say(f"  {remark}")

    def add_evidence(self, evidence: Evidence, place: str, key: Verifier) -> None:
        try:
            say(f"{place}: evidence CONFIRMED. {confirm(evidence, key, RULESETS)}")
            self._evidence[True] += 1
        except Unproven as unproven:
            say(f"{place}: this evidence FAILS, and shows nothing: {unproven}.")
            self._evidence[False] += 1

    def conclude(self, unreadable: int = 0) -> int:
        """Print the unproven receipts and the totals, and return the exit code."""
        games = self._games
        for receipt, why in self._unproven.items():
            say(f"The receipt {receipt.label} FAILS: {why}")
        newer = f", {games['newer']:,} for a newer release" if games["newer"] else ""
        unread = f" {counted(unreadable, 'file')} could not be read." if unreadable else ""
        if games or unreadable or not self._evidence:
            total = counted(games.total(), "game")
            say(f"{total}: {games['valid']:,} valid, {games['invalid']:,} not{newer}.{unread}")
        if (games["invalid"] or self._unproven or self._evidence[False]) and not unreadable:
            return FAILED
        return UNREADABLE if unreadable or games["newer"] else 0

    def _is_only_history(self, export: UnverifiedExport) -> bool:
        last = export.records[-1]["hash"]
        self._histories.execute("INSERT OR IGNORE INTO games VALUES (?, ?)", [export.id, last])
        ((first,),) = self._histories.execute("SELECT hash FROM games WHERE id = ?", [export.id])
        return bool(first == last)

    def _receipts_in(self, export: UnverifiedExport, logged: bool) -> Iterator[str]:
        for kept in list(self._unproven):
            try:
                signed = None if kept.note is None else Receipt.open(kept.note, self._key)
            except Unproven as unproven:
                self._unproven[kept] = f"{unproven}."
                continue
            version = receipt_version(export, kept.hash)
            if version and signed in (None, Receipt(export.id, version, kept.hash)):
                del self._unproven[kept]
                unchecked = (
                    " Give --key to check its signature." if signed and not self._key else ""
                )
                holds = f"holds: it is the hash of record {version}."
                yield f"The receipt {kept.label} {holds}{unchecked}"
            elif logged and signed and signed.game == export.id:
                self._unproven[kept] = (
                    f"the server signed it, and logged a different history of {export.id}. "
                    "These two files prove that to anybody."
                )


def _proven(export: UnverifiedExport, key: Verifier) -> str:
    entry, number = proven_entry(export, key)
    how = "It was imported to, not played at," if entry.kind == IMPORTED else "It was recorded by"
    return f"{how} {key.name}, whose log has it as entry {number:,}."
