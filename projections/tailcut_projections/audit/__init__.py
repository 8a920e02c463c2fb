"""The verifier: whether a game is legal and agrees with its commitment. See docs/audit.md."""

from collections.abc import Callable

from tailcut_domain.registry import Registry
from tailcut_projections.audit.chain import check_chain, committed_seed, read_entries
from tailcut_projections.audit.novelty import blame_release
from tailcut_projections.audit.referee import check_play
from tailcut_projections.audit.report import (
    PLAY_CHECKS,
    Audit,
    Check,
    Fault,
    failed,
    needs_newer_release,
    passed,
)
from tailcut_projections.export import UnverifiedExport

__all__ = ["Audit", "Check", "audit", "needs_newer_release", "receipt_version"]


def audit(export: UnverifiedExport, registry: Registry, stored_seed: object = None) -> Audit:
    """Check a game. Whatever its records hold, the answer is a report and never an exception.

    A game that has not ended can be checked so far, given the hex seed from its database.
    """
    entries, malformed = read_entries(export)
    checks = [failed(malformed)] if malformed else [passed("records")]
    try:
        seed = committed_seed(export, stored_seed)
    except Fault as unproven:
        return _report([*checks, failed(unproven)])
    checks.append(passed("commitment"))
    for names, fault in (
        (("chain",), _fault_in(lambda: check_chain(export.id, entries, seed))),
        (PLAY_CHECKS, _fault_in(lambda: check_play(export, entries, seed, registry))),
    ):
        if fault:
            only_fault = names is PLAY_CHECKS and all(check.ok for check in checks)
            checks.append(failed(blame_release(export, registry, fault) if only_fault else fault))
        elif not malformed:  # After a malformed record, the checks saw too little to pass.
            checks += map(passed, names)
    return _report(checks)


def receipt_version(export: UnverifiedExport, receipt: str) -> int | None:
    """Return the version of the record with this hash, which vouches for history up to there."""
    return next((given["version"] for given in export.records if given["hash"] == receipt), None)


def _fault_in(check: Callable[[], None]) -> Fault | None:
    try:
        check()
    except Fault as fault:
        return fault
    return None


def _report(checks: list[Check]) -> Audit:
    checks.sort(key=lambda check: (check.ok, check.version or 0))
    return Audit(valid=checks[0].ok, checks=checks)
