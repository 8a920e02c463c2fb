"""Ids and tokens that cannot be guessed, and that are safe in a URL and on a command line."""

import base64
import hashlib
import hmac
import re
import secrets

from tailcut_domain.table.events import ID_PATTERN

PLAYER_ID_PATTERN = "p_[a-z2-7]{16}"
"""The form of a registered player's id. An imported player's may be any id."""
GAME_ID_PATTERN, TOURNAMENT_ID_PATTERN = "g_[a-z2-7]{20}", "tn_[a-z2-7]{20}"
"""The forms of the ids that a server gives to games and to tournaments."""
could_be_id = re.compile(ID_PATTERN).fullmatch


def _spell(prefix: str, randomness: bytes, letters: int) -> str:
    return prefix + base64.b32encode(randomness).decode().lower()[:letters]


def new_player_id() -> str:
    return _spell("p_", secrets.token_bytes(10), 16)


def new_game_id() -> str:
    return _spell("g_", secrets.token_bytes(15), 20)


def derived_game_id(secret: bytes, key: str) -> str:
    """Return the id for a key, which is the same in every process that knows the secret."""
    return _spell("g_", hmac.digest(secret, key.encode(), "sha256"), 20)


def derived_tournament_id(secret: bytes, key: str) -> str:
    return _spell("tn_", hmac.digest(secret, f"tournament {key}".encode(), "sha256"), 20)


def new_token() -> str:
    return "tc_" + secrets.token_urlsafe(32)


def new_token_id() -> str:
    return _spell("t_", secrets.token_bytes(10), 16)


def derived_token_id(secret: bytes, source: str) -> str:
    return _spell("t_", hmac.digest(secret, f"token id {source}".encode(), "sha256"), 16)


def new_webhook_id() -> str:
    return _spell("w_", secrets.token_bytes(10), 16)


def derived_token(secret: bytes, source: str) -> str:
    digest = hmac.digest(secret, f"token {source}".encode(), "sha256")
    return "tc_" + base64.urlsafe_b64encode(digest).decode().rstrip("=")


def token_hash(token: str) -> str:
    """Return the hash that is stored for a token. With 256 random bits, a fast one is enough."""
    return hashlib.sha256(token.encode()).hexdigest()
