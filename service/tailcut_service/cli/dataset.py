"""The `tailcut dataset` command."""

import sqlite3
from collections.abc import Sequence
from contextlib import ExitStack, closing
from pathlib import Path

import click

from tailcut_projections.story.words import counted, printable
from tailcut_service.cli.extras import require_data
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.options import jobs_option, opened
from tailcut_service.cli.output import FAILED, say
from tailcut_service.cli.paths import LOCATION, UserPath
from tailcut_service.cli.progress import progress
from tailcut_service.remote.client import Remote, RemoteError


def _print_columns(context: click.Context, option: click.Parameter, is_given: bool) -> None:
    if is_given:
        require_data()
        from tailcut_service.dataset.columns import markdown

        click.echo("\n".join(markdown()), nl=False)
        context.exit()


@click.command("dataset")
@click.argument("out", type=UserPath(file_okay=False))
@files_argument
@click.option(
    "--database", metavar="PATH|URL", type=LOCATION, help="Take the games from this database."
)
@click.option("--server", metavar="URL", help="Take them from this server's feed.")
@jobs_option
@click.option(
    "--columns",
    is_flag=True,
    is_eager=True,
    expose_value=False,
    callback=_print_columns,
    help="Describe the tables and exit.",
)
def command(
    out: Path, files: Sequence[str], database: str | None, server: str | None, jobs: int
) -> None:
    """Write the games that statistics count as Parquet tables in the folder OUT.

    They come from a database, a server, or files of exports. A later run adds only what is new,
    and takes out games that have been voided. The exit code is 1 if a game had to be left out.
    """
    require_data()
    import pyarrow as pa

    from tailcut_service.dataset import sources
    from tailcut_service.dataset.build import build
    from tailcut_service.dataset.files import Unusable, how_to_get_the_newer_columns
    from tailcut_service.dataset.folder import Folder
    from tailcut_service.dataset.rows import Extract

    if bool(files) + (database is not None) + (server is not None) != 1:
        raise click.UsageError("Give one source: --database, --server, or files of exports.")
    inputs, added, failed = Inputs(files) if files else None, 0, False

    def note(found: Extract) -> None:
        nonlocal added, failed
        added, failed = added + found.games, failed or bool(found.failures)
        for failure in found.failures:
            say(f"{failure} It is left out.", err=True)
        advance(0 if inputs else found.games, games=found.games)

    try:
        with ExitStack() as stack:
            source: sources.Source
            total = inputs.size() if inputs else None
            if database is not None:
                source = sources.FromDatabase(
                    store := stack.enter_context(opened(database, read_only=True))
                )
                total = store.log.ended_games()
            elif server is not None:
                source = sources.FromServer(stack.enter_context(closing(Remote(server))))
            elif inputs:
                source = sources.FromFiles(inputs.games(lambda size: advance(size, games=0)))
            folder = stack.enter_context(closing(Folder(out)))
            total = total and total - (folder.games if database else 0)
            advance = stack.enter_context(progress("Writing", total))
            removed = build(folder, source, database, jobs, note)
    except (Unusable, RemoteError) as error:
        raise click.ClickException(printable(str(error))) from None
    except (OSError, sqlite3.Error, pa.ArrowException) as error:
        cause = getattr(error, "strerror", None) or error
        raise click.ClickException(printable(f"Cannot use {out}: {cause}")) from None
    if removed:
        say(f"Took out {counted(removed, 'void game')}.")
    total = folder.games + added - removed
    say(f"Added {counted(added, 'game')} to {out}, which now has {total:,}.")
    if folder.found.is_earlier:
        say(how_to_get_the_newer_columns(out), err=True)
    if inputs:
        inputs.exit(failed=failed)
    click.get_current_context().exit(FAILED * failed)
