"""`tailcut verify`."""

import re
from collections.abc import Sequence

import click

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import Audit, audit, needs_newer_release, receipt_version
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.story.words import counted
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.output import FAILED, UNREADABLE, say
from tailcut_service.cli.progress import progress

_LONGEST_ID = 64


def _read_receipts(context: click.Context, option: click.Parameter, given: list[str]) -> list[str]:
    """A bad paste must not look like a failed audit."""
    receipts = [receipt.strip().lower() for receipt in given]
    if not all(re.fullmatch("[0-9a-f]{64}", receipt) for receipt in receipts):
        raise click.BadParameter("a receipt is a record's whole hash, which is 64 hex digits.")
    return receipts


@click.command("verify")
@files_argument
@click.option(
    "--receipt",
    "receipts",
    metavar="HASH",
    multiple=True,
    callback=_read_receipts,
    help="A hash that a player kept, which must be part of a valid game here. May be repeated.",
)
# Not TAILCUT_DATABASE: with that set, a game that is piped in would go unread.
@click.option(
    "--database",
    metavar="PATH|URL",
    help="Instead of files, audit every game in this database, the unfinished ones too.",
)
@click.pass_context
def command(
    context: click.Context, files: Sequence[str], receipts: Sequence[str], database: str | None
) -> None:
    """Audit exported games, with no server.

    A FILE of - is standard input. Exits with 0 if every game and receipt holds, with 1 if one
    fails, and with 2 if a file cannot be read or a game needs a newer release.
    """
    findings = _Findings(receipts)
    if database is not None and not files:
        _audit_database(database, findings)
        context.exit(findings.conclude())
    if database is not None:
        raise click.UsageError("Give files or --database, not both.")
    inputs = Inputs(files)
    with progress("Verifying", inputs.size()) as advance:
        for export, place in inputs.games(advance):
            findings.add(export, audit(export, RULESETS), f" ({place})")
    context.exit(findings.conclude(inputs.unreadable))


class _Findings:
    """Prints each verdict as it comes, and keeps only the counts."""

    def __init__(self, receipts: Sequence[str]) -> None:
        self._unproven = dict.fromkeys(receipts)
        self._valid = self._invalid = self._newer = 0

    def add(
        self, export: UnverifiedExport, report: Audit, where: str = "", so_far: str = ""
    ) -> None:
        if needs_newer_release(report):
            self._newer += 1
            say(f"{export.id}: not checked{where}. {report.checks[0].detail}")
            return
        if not report.valid:
            self._invalid += 1
            say(f"{export.id[:_LONGEST_ID]}: INVALID{where}")
            for check in report.checks:
                if not check.ok:
                    say(f"  {check.name}: {check.detail}")
            return
        self._valid += 1
        say(f"{export.id}: valid{so_far}, {counted(len(export.records), 'record')}")
        for receipt in list(self._unproven):
            if version := receipt_version(export, receipt):
                del self._unproven[receipt]
                say(f"  The receipt {receipt} holds: it is the hash of record {version}.")

    def conclude(self, unreadable: int = 0) -> int:
        """Returns the exit code."""
        for receipt in self._unproven:
            say(f"The receipt {receipt} FAILS: no valid game here has a record with that hash.")
        games = counted(self._valid + self._invalid + self._newer, "game")
        newer = f", {self._newer:,} for a newer release" if self._newer else ""
        unread = f" {counted(unreadable, 'file')} could not be read." if unreadable else ""
        say(f"{games}: {self._valid:,} valid, {self._invalid:,} not{newer}.{unread}")
        if (self._invalid or self._unproven) and not unreadable:
            return FAILED
        return UNREADABLE if unreadable or self._newer else 0


def _audit_database(location: str, findings: _Findings) -> None:
    # Somebody who checks a file should not wait for the database drivers to load.
    from tailcut_service.archive.auditing import stored_export
    from tailcut_service.cli.options import opened

    try:
        with opened(location) as store, progress("Verifying") as advance:
            say(f"Auditing {store.database.label}.")
            for game_id in store.log.game_ids():
                stored = stored_export(store, game_id)
                so_far = "" if stored.ended else " so far"
                findings.add(stored.export, stored.audit(store), so_far=so_far)
                advance(0)
    except click.ClickException as error:
        raise _UnreadableDatabase(error.message) from None


class _UnreadableDatabase(click.ClickException):
    exit_code = UNREADABLE
