"""The `tailcut key` command."""

from pathlib import Path

import click

from tailcut_projections.transparency.signed_notes import Signer, Verifier
from tailcut_service.cli.options import database_option, key_file_option, opened, origin_option
from tailcut_service.cli.output import warn
from tailcut_service.cli.paths import UserPath
from tailcut_service.store.store import Store
from tailcut_service.transparency.keys import load_signer, new_signer, read_key, retire, write_key

_LONGEST_REASON = 200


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


def _reason(context: click.Context, option: click.Parameter, given: str) -> str:
    if not (given.isprintable() and 0 < len(given.strip()) <= _LONGEST_REASON):
        raise click.BadParameter(f"Give one line of 1 to {_LONGEST_REASON} printable characters.")
    return given.strip()


@command.command()
@database_option
@key_file_option
@origin_option
@click.option("--reason", default="not given", callback=_reason, help="Why, for all to read.")
@click.option(
    "--old-key-file",
    type=UserPath(dir_okay=False),
    help="Where the present key is kept, if not in the database, so that it can sign the new one.",
)
@click.confirmation_option(prompt="The present key will sign no more. Are the servers stopped?")
def replace(
    database: str,
    log_key_file: Path | None,
    log_origin: str | None,
    reason: str,
    old_key_file: Path | None,
) -> None:
    """Make a new key and origin, after a restore, a leak or a loss, and print the key.

    The log keeps its entries. /v1/log then lists the old key with its last checkpoint, the reason
    and its signature on the new key, which monitors follow.
    """
    with opened(database) as store:
        old, signer = Verifier.read(_public_key(store)), new_signer(log_origin)
        used = [str(old), *(it.key for it in store.tree.retired_keys())]
        if any(key.startswith(f"{log_origin}+") for key in used):
            raise click.ClickException("A new key needs a new origin. Change --log-origin.")
        is_at_hand = old_key_file or store.tree.head().private_key
        old_signer = load_signer(store, old_key_file, None) if is_at_hand else None
        if log_key_file:
            _keep(log_key_file, signer)
        secret = None if log_key_file else signer.secret()
        retired = retire(store, old, old_signer, signer, reason)
        store.tree.change_key(str(old), str(signer.verifier), secret, retired)
        click.echo(_public_key(store))
        if old_signer is None:
            warn(
                "With no --old-key-file, the old key has not signed the new one. Monitors will "
                "report the new key until their owners give it as --key."
            )


def _public_key(store: Store) -> str:
    if (key := store.tree.head().key if store.format > 1 else None) is None:
        raise click.ClickException("There is no key yet. The first `tailcut serve` makes one.")
    return key


def _keep(file: Path, signer: Signer) -> None:
    write_key(file, signer)
    if read_key(file).secret() != signer.secret():
        raise click.ClickException(f"{file} holds another key. Name a new file.")
