"""Codes that people read out and type: Crockford's base 32, in groups of five."""

import hmac
import secrets
import unicodedata
from collections.abc import Sequence

from tailcut_domain.table.records import canonical

LINK_GROUPS, RECOVERY_GROUPS = 2, 6

_LETTERS = "0123456789ABCDEFGHJKMNPQRSTVWXYZ"
_LOOK_ALIKES = str.maketrans("OIL", "011")


def new_code(groups: int) -> str:
    return "-".join("".join(secrets.choice(_LETTERS) for _ in range(5)) for _ in range(groups))


def code_hash(secret: bytes, typed: str) -> str:
    """Return a code's hash, which is the same in any case and with any spaces and dashes."""
    code = "".join(filter(str.isalnum, unicodedata.normalize("NFKC", typed).upper()))
    return hmac.new(secret, f"code {code.translate(_LOOK_ALIKES)}".encode(), "sha256").hexdigest()


def bound_code_hash(secret: bytes, code: str, binding: Sequence[str]) -> str:
    """Return the hash of a code together with all that must be shown again to trade it."""
    return hmac.new(secret, b"bound " + canonical([code, *binding]), "sha256").hexdigest()
