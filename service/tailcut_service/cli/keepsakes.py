"""What `tailcut verify` says of the receipts and records that a player has kept."""

from collections.abc import Iterator, Mapping, Sequence

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import receipt_version
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.player_record import PlayerRecord, compare, seating_differences
from tailcut_projections.transparency.signed_notes import OtherKey, Unproven, Verifier
from tailcut_projections.transparency.statements import concealed
from tailcut_service.cli.signatures import KeptReceipt

KEY_HINT = "If the server has replaced its key, /v1/log says why."


class Keepsakes:
    """A player's receipts and records, each of which must be borne out by one of the games."""

    def __init__(
        self,
        receipts: Sequence[KeptReceipt],
        records: Mapping[str, PlayerRecord],
        key: Verifier | None,
    ) -> None:
        self._key = key
        self._receipts = dict.fromkeys(receipts, "no valid game here has a record with that hash.")
        self._records = dict(records)
        self._differing: list[str] = []
        self.unchecked = 0
        """The number that hold as far as they could be checked."""

    def held_by(self, export: UnverifiedExport, *, logged: bool, too_new: bool) -> Iterator[str]:
        """Yield a remark on each that agrees with a game in which the audit found no fault."""
        for kept in list(self._receipts):
            if remark := self._receipt_in(export, kept, logged):
                del self._receipts[kept]
                yield f"The receipt {kept.label} holds: {remark}"
        for label in [label for label, it in self._records.items() if it.game == export.id]:
            own = self._records.pop(label)
            if too_new:
                differences = list(seating_differences(own, export.records))
                remark = "The commitment, entropy and hashes agree. The rest needs a newer release."
            else:
                differences, remark = compare(own, export, RULESETS)
            if differences:
                self._differing.append(f"The record {label} DIFFERS from {export.id}:")
                self._differing += [f"  {it}" for it in differences]
            else:
                yield f"The record {label} holds. {remark}"

    def failures(self) -> list[str]:
        """Return the lines about those that no game has borne out."""
        return [
            *(f"The receipt {kept.label} FAILS: {why}" for kept, why in self._receipts.items()),
            *(
                f"The record {label} FAILS: no valid game here is {own.game[:64]}."
                for label, own in self._records.items()
            ),
            *self._differing,
        ]

    def _receipt_in(self, export: UnverifiedExport, kept: KeptReceipt, logged: bool) -> str | None:
        """Return how a receipt holds in a game, or None, having noted any better reason why not."""
        version, claim = receipt_version(export, kept.hash), kept.claim
        is_of_game = claim is not None and concealed(claim.game) == concealed(export.id)
        holds = version and (claim is None or (is_of_game and claim.version == version))
        remark = f"it is the hash of record {version}."
        try:
            if self._key:
                kept.check(self._key)
            elif claim:
                remark += " Give --key to check its signature."
        except OtherKey as other:
            if holds:
                self.unchecked += 1
                return f"{remark} Its signature is not checked: {other}. {KEY_HINT}"
            self._receipts[kept] = f"no game here has its hash, and {other}. {KEY_HINT}"
            return None
        except Unproven as unproven:
            self._receipts[kept] = f"{unproven}."
            return None
        if logged and is_of_game and not holds:
            self._receipts[kept] = (
                f"the server signed it, and logged a different history of {export.id}. "
                "These two files prove that to anybody."
            )
        return remark if holds else None
