"""The verifier: whether a game is legal and agrees with its commitment. See docs/audit.md."""

from collections.abc import Callable

from tailcut_domain.registry import Registry
from tailcut_projections.audit.chain import check_chain, committed_seed, read_entries
from tailcut_projections.audit.referee import check_play
from tailcut_projections.audit.report import PLAY_CHECKS, Audit, Check, Fault, failed, passed
from tailcut_projections.export import Claim

__all__ = ["Audit", "Check", "audit", "receipt_version"]


def audit(claim: Claim, registry: Registry, stored_seed: object = None) -> Audit:
    """Check a game. Whatever its records hold, the answer is a report and never an exception.

    A game that has not ended can be checked so far, given the hex seed from its database.
    """
    entries, malformed = read_entries(claim)
    checks = [failed(malformed)] if malformed else [passed("records")]
    try:
        seed = committed_seed(claim, stored_seed)
    except Fault as unproven:
        return _report([*checks, failed(unproven)])
    checks.append(passed("commitment"))
    for names, fault in (
        (("chain",), _fault_in(lambda: check_chain(claim.id, entries, seed))),
        (PLAY_CHECKS, _fault_in(lambda: check_play(claim, entries, seed, registry))),
    ):
        if fault:
            checks.append(failed(fault))
        elif not malformed:  # Or else they saw only what came before it, which is no verdict.
            checks += map(passed, names)
    return _report(checks)


def receipt_version(claim: Claim, receipt: str) -> int | None:
    """The record of a valid game that has this hash, which vouches for all history up to it."""
    return next((given["version"] for given in claim.records if given["hash"] == receipt), None)


def _fault_in(check: Callable[[], None]) -> Fault | None:
    try:
        check()
    except Fault as fault:
        return fault
    return None


def _report(checks: list[Check]) -> Audit:
    checks.sort(key=lambda check: (check.ok, check.version or 0))
    return Audit(valid=checks[0].ok, checks=checks)
