"""The `tailcut key` command."""

from pathlib import Path

import click

from tailcut_projections.transparency.signed_notes import Signer
from tailcut_service.cli.options import database_option, key_file_option, opened, origin_option
from tailcut_service.cli.paths import UserPath
from tailcut_service.store.store import Store
from tailcut_service.transparency.keys import new_signer, read_key, write_key


@click.group("key")
def command() -> None:
    """Look after the key that signs receipts and the public log."""


@command.command()
@database_option
def show(database: str) -> None:
    """Print the public key."""
    with opened(database, read_only=True) as store:
        click.echo(_public_key(store))


@command.command()
@click.argument("file", type=UserPath(dir_okay=False))
@database_option
def move(file: Path, database: str) -> None:
    """Move the private key out of the database into FILE. Servers then need --log-key-file."""
    with opened(database) as store:
        key = _public_key(store)
        if not (secret := store.tree.head().private_key):
            raise click.ClickException("The private key is in a file already.")
        _keep(file, Signer.read(secret))
        store.tree.change_key(key, key, None)
    click.echo(f"The private key is now in {file}. Earlier backups still hold it too.")


@command.command()
@database_option
@key_file_option
@origin_option
@click.confirmation_option(prompt="Every monitor will report a new key. Are the servers stopped?")
def replace(database: str, log_key_file: Path | None, log_origin: str | None) -> None:
    """Make a new key and origin, after a leak or a restore. The log keeps its entries."""
    with opened(database) as store:
        old, signer = _public_key(store), new_signer(log_origin)
        if old.startswith(f"{log_origin}+"):
            raise click.ClickException("A new key needs a new origin. Change --log-origin.")
        if log_key_file:
            _keep(log_key_file, signer)
        store.tree.change_key(old, str(signer.verifier), None if log_key_file else signer.secret())
        click.echo(_public_key(store))


def _public_key(store: Store) -> str:
    if (key := store.tree.head().key if store.format > 1 else None) is None:
        raise click.ClickException("There is no key yet. The first `tailcut serve` makes one.")
    return key


def _keep(file: Path, signer: Signer) -> None:
    write_key(file, signer)
    if read_key(file).secret() != signer.secret():
        raise click.ClickException(f"{file} holds another key. Name a new file.")
