"""What the commands share."""

from collections.abc import Iterator
from contextlib import contextmanager

import click

from tailcut_domain.refusal import Refusal
from tailcut_domain.registry import RULESETS, Registry
from tailcut_service.settings import Settings
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store

database_option = click.option(
    "--database",
    envvar="TAILCUT_DATABASE",
    default=Settings.database,
    show_default=True,
    show_envvar=True,
    metavar="PATH|URL",
    help="A SQLite file's path, or a postgresql:// URL.",
)


@contextmanager
def opened(
    location: str, registry: Registry = RULESETS, *, create: bool = False
) -> Iterator[Store]:
    """The store, with its failures and refusals turned into one line and a non-zero exit."""
    try:
        with Store(location, registry, create=create) as store:
            yield store
    except (StoreError, Refusal) as error:
        raise click.ClickException(str(error)) from None
