"""The options that several commands share, and the opening of their database."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

import click
import msgspec

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS, Registry
from tailcut_projections.transparency.signed_notes import is_key_name
from tailcut_service.cli.paths import LOCATION, UserPath
from tailcut_service.runtime.parallel import cores
from tailcut_service.settings import Settings
from tailcut_service.store.errors import StoreError
from tailcut_service.store.ids import TOURNAMENT_ID_PATTERN
from tailcut_service.store.store import Store

database_option = click.option(
    "--database",
    envvar="TAILCUT_DATABASE",
    default=Settings.database,
    show_default=True,
    show_envvar=True,
    metavar="PATH|URL",
    type=LOCATION,
    help="A SQLite file's path, or a postgresql:// URL.",
)
key_file_option = click.option(
    "--log-key-file",
    envvar="TAILCUT_LOG_KEY_FILE",
    default=None,
    show_envvar=True,
    type=UserPath(dir_okay=False),
    help="Where the key that signs the public log is kept, if not in the database.",
)


def _origin(context: click.Context, option: click.Parameter, given: str | None) -> str | None:
    if given is not None and not is_key_name(given):
        raise click.BadParameter("Use ASCII with no space or plus, as in cards.example/v1/log.")
    return given


origin_option = click.option(
    "--log-origin",
    envvar="TAILCUT_LOG_ORIGIN",
    default=None,
    show_envvar=True,
    callback=_origin,
    help="The public log's name, given when its key is made.  [default: a random one]",
)


def printable_text(ctx: click.Context, param: click.Parameter, given: str) -> str:
    if not given.isprintable():
        raise click.BadParameter("Use printable characters.")
    return given


def tournament_id(ctx: click.Context, param: click.Parameter, given: str | None) -> str | None:
    """Return the id of a tournament that is given by its id or by its link."""
    if given is None:
        return None
    if found := re.search(rf"\b{TOURNAMENT_ID_PATTERN}\b", given):
        return found[0]
    raise click.BadParameter("Give a tournament's id, which begins tn_, or its link.")


def _options(
    ctx: click.Context, param: click.Parameter, given: tuple[str, ...]
) -> dict[str, object]:
    options: dict[str, object] = {}
    for pair in given:
        name, equals, value = printable_text(ctx, param, pair).partition("=")
        if not equals:
            raise click.BadParameter(f"Write {pair!r} as NAME=VALUE, as in full_deal=true.")
        if name in options:
            raise click.BadParameter(f"Give {name!r} once.")
        try:
            options[name] = msgspec.json.decode(value.lower(), type=bool | int)
        except msgspec.DecodeError:
            options[name] = value
    return options


ruleset_options = click.option(
    "--option",
    "options",
    multiple=True,
    callback=_options,
    metavar="NAME=VALUE",
    help="One of the ruleset's options. Repeat it for more.",
)
jobs_option = click.option(
    "--jobs", type=click.IntRange(1, 256), default=cores, show_default="one per core"
)


@contextmanager
def opened(
    location: str, registry: Registry = RULESETS, *, create: bool = False, read_only: bool = False
) -> Iterator[Store]:
    """The store, with its failures and refusals turned into one line and a non-zero exit."""
    try:
        with Store(location, registry, create=create, read_only=read_only) as store:
            if old := store.upgraded_from:
                said = f"Upgraded {store.database.label} from format {old} to {store.format}."
                click.echo(said, err=True)
            yield store
    except (StoreError, Refusal) as error:
        raise click.ClickException(str(error)) from None
