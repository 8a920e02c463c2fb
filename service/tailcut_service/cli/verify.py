"""The `tailcut verify` command."""

from collections.abc import Sequence
from contextlib import closing
from functools import partial

import click

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import audit
from tailcut_projections.player_record import PlayerRecord
from tailcut_projections.transparency.signed_notes import Verifier
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.keepsakes import Keepsakes
from tailcut_service.cli.output import CannotCheck, Crash, say
from tailcut_service.cli.paths import LOCATION, UserPath
from tailcut_service.cli.progress import progress
from tailcut_service.cli.signatures import KeptReceipt, read_key, read_receipts, read_records
from tailcut_service.cli.verdicts import Verdicts


@click.command("verify")
@files_argument
@click.option(
    "--key",
    metavar="KEY",
    callback=read_key,
    help="A server's key, from /v1/log. Each game must then have a proof from that server's log.",
)
@click.option(
    "--receipt",
    "receipts",
    metavar="HASH|FILE",
    multiple=True,
    callback=read_receipts,
    help="A hash, a signed receipt or a start's proof, of a valid game here. May be repeated.",
)
@click.option(
    "--record",
    "records",
    metavar="FILE",
    multiple=True,
    type=UserPath(),
    callback=read_records,
    help="What a browser or `tailcut bot` sent and saw, to compare with its game. May be repeated.",
)
# Not TAILCUT_DATABASE: with that set, a game that is piped in would go unread.
@click.option(
    "--database",
    metavar="PATH|URL",
    type=LOCATION,
    help="Instead of files, audit every game in this database, the unfinished ones too.",
)
@click.pass_context
def command(
    context: click.Context,
    files: Sequence[str],
    key: Verifier | None,
    receipts: Sequence[KeptReceipt],
    records: dict[str, PlayerRecord],
    database: str | None,
) -> None:
    """Audit exported games, or confirm a monitor's evidence, with no server.

    A FILE of - is standard input. Exits with 0 if every game, receipt, record and piece of
    evidence holds, with 1 if one fails, and with 2 if one cannot be read or needs a newer release.
    """
    if database is not None and (files or key):
        raise click.UsageError(f"Give {'files' if files else '--key'} or --database, not both.")
    with closing(Verdicts(Keepsakes(receipts, records, key), key)) as verdicts:
        if database is not None:
            _audit_database(database, verdicts)
            context.exit(verdicts.conclude())
        inputs = Inputs(files)
        on_evidence = partial(verdicts.add_evidence, key=key) if key else None
        with progress("Verifying", inputs.size()) as advance:
            for export, place in inputs.games(advance, on_evidence):
                verdicts.add(export, audit(export, RULESETS), f" ({place})")
        context.exit(verdicts.conclude(inputs.unreadable))


def _audit_database(location: str, verdicts: Verdicts) -> None:
    # Somebody who checks a file should not wait for the database drivers to load.
    from tailcut_service.cli.options import opened
    from tailcut_service.store.unchecked import stored_export

    try:
        with opened(location, read_only=True) as store, progress("Verifying") as advance:
            say(f"Auditing {store.database.label}.")
            for game_id in store.log.game_ids():
                stored = stored_export(store, game_id)
                so_far = "" if stored.ended else " so far"
                verdicts.add(stored.export, stored.audit(store), so_far=so_far)
                advance(0)
    except Crash:
        raise
    except click.ClickException as error:
        raise CannotCheck(error.message) from None
