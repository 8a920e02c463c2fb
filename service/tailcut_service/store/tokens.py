"""A player's tokens, and the codes that are traded for one. Of each only a hash is stored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant
from tailcut_service.store import ids
from tailcut_service.store.database import Database
from tailcut_service.store.players import Account, revise, revising
from tailcut_service.store.sql import Sql, marks

MOST_TOKENS = 100

Scope = Annotated[
    Literal["account", "play"],
    Meta(description="`play` cannot change or erase the account, nor manage tokens and codes."),
]
CodeKind = Literal["link", "recovery"]

_COLUMNS = "id, label, scope, created_at, last_used_at"


class Caller(Account, frozen=True, kw_only=True):
    """The player behind a request, with the token that they have shown."""

    token_id: str
    scope: Scope
    suspension: str | None
    """The operator's reason, if the player is suspended."""


class Token(Struct):
    """A token, without its secret."""

    id: Annotated[str, Meta(examples=["t_k7d2mxa5nhe4tvq3"])]
    label: Annotated[str | None, Meta(examples=["Phone"])]
    scope: Scope
    created_at: Instant
    last_used_at: Annotated[Instant | None, Meta(description="To within about a minute.")]


def not_valid() -> Refusal:
    detail = "That token is not valid. Send `Authorization: Bearer TOKEN`, or register."
    return Refusal("unauthenticated", detail)


class Tokens:
    """The tables of tokens and codes."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def caller(self, hashed: str) -> Caller | None:
        """Return whose token has this hash. The first use of a renewed one retires the old."""
        for player, name, bot, by, token_id, scope, current, reason in self._database.query(
            "SELECT player, name, bot, invitations, tokens.id, scope, hash, (SELECT reason FROM "
            "sanctions WHERE subject = player AND type = 'suspended') FROM tokens "
            "JOIN players ON players.id = player WHERE hash = ? OR next_hash = ?",
            [hashed, hashed],
        ):
            if current == hashed:
                return Caller(
                    player, name, bool(bot), by, token_id=token_id, scope=scope, suspension=reason
                )
            with revising(self._database) as sql:
                renewed = "UPDATE tokens SET hash = next_hash, next_hash = NULL WHERE next_hash = ?"
                sql.run(renewed, [hashed])
                revise(sql, player)
            return self.caller(hashed)
        return None

    def of(self, player: str) -> list[Token]:
        statement = f"SELECT {_COLUMNS} FROM tokens WHERE player = ? ORDER BY created_at, id"
        return [Token(*row) for row in self._database.query(statement, [player])]

    def add(self, by: Caller, token: Token, hashed: str) -> None:
        with self._on_behalf_of(by) as sql:
            _add(sql, by.id, token, hashed)

    def renew(self, by: Caller, hashed: str) -> None:
        with self._on_behalf_of(by) as sql:
            sql.run("UPDATE tokens SET next_hash = ? WHERE id = ?", [hashed, by.token_id])

    def revoke(self, by: Caller, token_id: str) -> bool:
        """Delete a token and any link code that it asked for, and return whether it existed."""
        with self._on_behalf_of(by) as sql:
            own = [by.id, token_id]
            sql.run("DELETE FROM codes WHERE player = ? AND token = ? AND kind = 'link'", own)
            if found := sql.run("DELETE FROM tokens WHERE player = ? AND id = ? RETURNING id", own):
                revise(sql, by.id)
            return bool(found)

    def note_use(self, token_ids: Sequence[str], now: Instant) -> None:
        with revising(self._database) as sql:
            statement = f"UPDATE tokens SET last_used_at = ? WHERE id IN ({marks(token_ids)})"
            sql.run(statement, [now, *token_ids])

    def set_link_code(self, by: Caller, hashed: str, expires_at: Instant) -> None:
        with self._on_behalf_of(by) as sql:
            _set_code(sql, by, "link", hashed, expires_at)

    def set_recovery_code(self, by: Caller, hashed: str, replaced: str | None) -> bool:
        """Store a recovery code, or return False if there is one whose hash is not `replaced`."""
        with self._on_behalf_of(by) as sql:
            current = sql.run(
                "SELECT hash FROM codes WHERE player = ? AND kind = 'recovery'", [by.id]
            )
            if current and current != [(replaced,)]:
                return False
            _set_code(sql, by, "recovery", hashed, None)
            return True

    def trade(self, code_hash: str, token: Token, hashed: str) -> bool:
        """Spend a code on a token, if the code is valid. A recovery code revokes all the others."""
        valid = "FROM codes WHERE hash = ? AND (expires_at IS NULL OR expires_at > ?)"
        code = [code_hash, token.created_at]
        if not self._database.query(f"SELECT 1 {valid}", code):  # A guess takes no lock.
            return False
        with revising(self._database) as sql:
            for player, kind in sql.run(f"DELETE {valid} RETURNING player, kind", code):
                if kind == "recovery":
                    for table in ("tokens", "codes"):
                        sql.run(f"DELETE FROM {table} WHERE player = ?", [player])
                    revise(sql, player)
                _add(sql, player, token, hashed)
                return True
        return False

    @contextmanager
    def _on_behalf_of(self, caller: Caller) -> Iterator[Sql]:
        """Begin a change to an account, unless the caller's token has been revoked meanwhile."""
        with revising(self._database) as sql:
            if not sql.run("SELECT 1 FROM tokens WHERE id = ?", [caller.token_id]):
                raise not_valid()
            yield sql


def new_token(label: str | None, scope: Scope, now: Instant) -> Token:
    return Token(ids.new_token_id(), label, scope, now, None)


def _add(sql: Sql, player: str, token: Token, hashed: str) -> None:
    if sql.run("SELECT COUNT(*) FROM tokens WHERE player = ?", [player])[0][0] >= MOST_TOKENS:
        raise Refusal("too_many_tokens", f"The account has {MOST_TOKENS} tokens. Revoke one.")
    row = (token.id, token.label, token.scope, token.created_at, None, player, hashed)
    sql.insert(f"tokens ({_COLUMNS}, player, hash)", [row])


def _set_code(sql: Sql, by: Caller, kind: CodeKind, hashed: str, expires: Instant | None) -> None:
    sql.run("DELETE FROM codes WHERE player = ? AND kind = ?", [by.id, kind])
    sql.insert("codes", [(by.id, kind, hashed, by.token_id, expires)])
