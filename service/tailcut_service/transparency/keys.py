"""The server's key, which is in the database unless the operator keeps it in a file."""

import os
import secrets
from pathlib import Path

from tailcut_projections.transparency.handover import Handover
from tailcut_projections.transparency.signed_notes import Signer, Unproven, Verifier
from tailcut_projections.transparency.statements import Checkpoint
from tailcut_service.store.copy import sync_folder
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.store.tree import RetiredKey


def new_signer(origin: str | None) -> Signer:
    return Signer(origin or f"tailcut-{secrets.token_hex(8)}", secrets.token_bytes(32))


def load_signer(store: Store, file: Path | None, origin: str | None) -> Signer:
    """Return the key of the database's log, making one if it has none. Refuse any other key."""
    label = store.database.label
    if store.tree.head().key is None:
        if file and not file.exists():
            write_key(file, new_signer(origin))
        first = read_key(file) if file else new_signer(origin)
        _require_origin(first, origin)
        store.tree.change_key(None, str(first.verifier), None if file else first.secret())
    head = store.tree.head()
    if not (file or head.private_key):
        raise StoreError(f"The key of {label} is kept in a file. Name it with --log-key-file.")
    signer = read_key(file) if file else Signer.read(head.private_key or "")
    if str(signer.verifier) != head.key:
        raise StoreError(f"{file} holds the wrong key. That of {label} is {head.key}.")
    _require_origin(signer, origin)
    return signer


def retire(
    store: Store, old: Verifier, old_signer: Signer | None, new: Signer, reason: str
) -> RetiredKey:
    """Return what the log publishes of a key that `new` replaces. `old_signer` is None if lost."""
    size = store.tree.head().size
    last = Checkpoint(size, store.tree.of_size(size).root())
    handover = Handover(old, new.verifier, last, reason).signed(new, old_signer)
    return RetiredKey(str(old), reason, last.signed(old_signer) if old_signer else None, handover)


def read_key(file: Path) -> Signer:
    try:
        return Signer.read(file.read_text("utf-8-sig").strip())
    except UnicodeError:
        raise StoreError(f"{file} is not UTF-8 text. If it is UTF-16, save it as UTF-8.") from None
    except OSError as error:
        raise StoreError(f"Cannot read the key in {file}: {error.strerror}.") from None
    except Unproven as malformed:
        raise StoreError(f"{file} holds no key: {malformed}, in UTF-8.") from None


def write_key(file: Path, signer: Signer) -> None:
    """Write the key whole, synced and readable by its owner alone. An existing file is kept."""
    draft = file.with_name(f"{file.name}.{secrets.token_hex(4)}")
    try:
        with open(draft, "x", opener=lambda path, flags: os.open(path, flags, 0o600)) as out:
            out.write(signer.secret() + "\n")
            out.flush()
            os.fsync(out.fileno())
        os.link(draft, file)
        sync_folder(file.parent)
    except FileExistsError:
        pass
    except OSError as error:
        raise StoreError(f"Cannot write the key to {file}: {error.strerror}.") from None
    finally:
        draft.unlink(missing_ok=True)


def _require_origin(signer: Signer, origin: str | None) -> None:
    if origin not in (None, signer.verifier.name):
        raise StoreError(
            f"The log's origin is {signer.verifier.name}, not {origin}. "
            "Only `tailcut key replace` changes it."
        )
