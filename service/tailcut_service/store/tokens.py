"""A player's tokens, and the codes that are traded for one. Of each only a hash is stored."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Annotated, Literal

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant
from tailcut_service.store import ids
from tailcut_service.store.database import Database
from tailcut_service.store.players import Account, drop_webhooks, revise, revising, revoke_all
from tailcut_service.store.sql import Sql, marks

MOST_TOKENS = 100

Scope = Annotated[
    Literal["account", "play"],
    Meta(description="`play` cannot change or erase the account, nor manage tokens and codes."),
]

_COLUMNS = "id, label, scope, created_at, last_used_at"
_RECOVERY_CODE = "FROM codes WHERE player = ? AND kind = 'recovery'"


class RecoveryReset(Struct, frozen=True):
    """A token's notice that it will replace the recovery code without knowing it."""

    token_id: str
    allowed_at: Annotated[Instant, Meta(description="From when that token may do so.")]


class Caller(Account, frozen=True, kw_only=True):
    """The player behind a request, with the token that they have shown."""

    token_id: str
    scope: Scope
    suspension: str | None
    """The operator's reason, if the player is suspended."""
    resets: Sequence[RecoveryReset] = ()
    """The resets that any of the player's tokens have asked for, earliest first."""

    @property
    def own_reset(self) -> RecoveryReset | None:
        return next((it for it in self.resets if it.token_id == self.token_id), None)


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
        for player, name, bot, by, token_id, scope, current, reason, resets in self._database.query(
            "SELECT player, name, bot, invitations, tokens.id, scope, hash, (SELECT reason FROM "
            "sanctions WHERE subject = player AND type = 'suspended'), (SELECT COUNT(reset_at) "
            "FROM tokens AS own WHERE own.player = players.id) FROM tokens "
            "JOIN players ON players.id = player WHERE hash = ? OR next_hash = ?",
            [hashed, hashed],
        ):
            if current == hashed:
                return Caller(
                    player,
                    name,
                    bool(bot),
                    by,
                    token_id=token_id,
                    scope=scope,
                    suspension=reason,
                    resets=self._resets(player) if resets else (),
                )
            with revising(self._database) as sql:
                renewed = "UPDATE tokens SET hash = next_hash, next_hash = NULL WHERE next_hash = ?"
                sql.run(renewed, [hashed])
                revise(sql, player)
            return self.caller(hashed)
        return None

    def _resets(self, player: str) -> list[RecoveryReset]:
        asked = "SELECT id, reset_at FROM tokens WHERE player = ? AND reset_at IS NOT NULL"
        return [RecoveryReset(*it) for it in self._database.query(f"{asked} ORDER BY 2", [player])]

    def of(self, player: str) -> list[Token]:
        statement = f"SELECT {_COLUMNS} FROM tokens WHERE player = ? ORDER BY created_at, id"
        return [Token(*row) for row in self._database.query(statement, [player])]

    def add(self, by: Caller, token: Token, hashed: str) -> None:
        with on_behalf_of(self._database, by) as sql:
            _add(sql, by.id, token, hashed)

    def renew(self, by: Caller, hashed: str) -> None:
        with on_behalf_of(self._database, by) as sql:
            sql.run("UPDATE tokens SET next_hash = ? WHERE id = ?", [hashed, by.token_id])

    def revoke(self, by: Caller, token_id: str) -> bool:
        """Revoke one of the caller's tokens, and return whether it existed."""
        with on_behalf_of(self._database, by) as sql:
            return _revoke(sql, by.id, token_id)

    def revoke_by_hash(self, hashed: str) -> None:
        self._revoke_any("hash = ? OR next_hash = ?", [hashed, hashed])

    def revoke_by_id(self, token_id: str) -> None:
        self._revoke_any("id = ?", [token_id])

    def _revoke_any(self, which: str, parameters: Sequence[object]) -> None:
        found = self._database.query(f"SELECT player, id FROM tokens WHERE {which}", parameters)
        for player, token_id in found:  # A guess takes no lock.
            with revising(self._database) as sql:
                _revoke(sql, player, token_id)

    def note_use(self, token_ids: Sequence[str], now: Instant) -> None:
        with revising(self._database) as sql:
            statement = f"UPDATE tokens SET last_used_at = ? WHERE id IN ({marks(token_ids)})"
            sql.run(statement, [now, *token_ids])

    def set_link_code(self, by: Caller, hashed: str, expires_at: Instant, scope: Scope) -> None:
        """Store a link code in place of any earlier one of the same scope."""
        with on_behalf_of(self._database, by) as sql:
            earlier = "DELETE FROM codes WHERE player = ? AND kind = 'link' AND scope = ?"
            sql.run(earlier, [by.id, scope])
            sql.insert("codes", [(by.id, "link", hashed, by.token_id, expires_at, scope, None)])

    def add_app_code(self, by: Caller, hashed: str, expires_at: Instant, label: str) -> None:
        """Store an authorization code, which is traded for a token for play with this label."""
        with on_behalf_of(self._database, by) as sql:
            _require_room(sql, by.id)
            sql.insert("codes", [(by.id, "app", hashed, by.token_id, expires_at, "play", label)])

    def has_recovery_code(self, player: str) -> bool:
        return bool(self._database.query(f"SELECT 1 {_RECOVERY_CODE}", [player]))

    def set_recovery_code(self, by: Caller, hashed: str, old: str | None, now: Instant) -> bool:
        """Store a recovery code and stop every reset, or return False if the caller may not.

        Replacing one takes its hash as `old`, or else a reset of the caller's whose time has come.
        """
        with on_behalf_of(self._database, by) as sql:
            is_reset = "SELECT 1 FROM tokens WHERE id = ? AND reset_at <= ?"
            current = sql.run(f"SELECT hash {_RECOVERY_CODE}", [by.id])
            if current not in ([], [(old,)]) and not sql.run(is_reset, [by.token_id, now]):
                return False
            sql.run(f"DELETE {_RECOVERY_CODE}", [by.id])
            sql.insert("codes", [(by.id, "recovery", hashed, by.token_id, None, "account", None)])
            _stop_resets(sql, by.id, "player = ?", by.id)
            return True

    def begin_reset(self, by: Caller, allowed_at: Instant) -> RecoveryReset:
        """Start the caller's reset, unless one is running already, and return it."""
        with on_behalf_of(self._database, by) as sql:
            begin = "UPDATE tokens SET reset_at = COALESCE(reset_at, ?) WHERE id = ?"
            (row,) = sql.run(f"{begin} RETURNING id, reset_at", [allowed_at, by.token_id])
            revise(sql, by.id)
        return RecoveryReset(*row)

    def withdraw_reset(self, by: Caller) -> None:
        with on_behalf_of(self._database, by) as sql:
            _stop_resets(sql, by.id, "id = ?", by.token_id)

    def trade(self, code_hash: str, token: Token, hashed: str) -> bool:
        """Spend a code on a token of the code's scope. A recovery code revokes all the others."""
        valid = "FROM codes WHERE hash = ? AND (expires_at IS NULL OR expires_at > ?)"
        code = [code_hash, token.created_at]
        if not self._database.query(f"SELECT 1 {valid}", code):  # A guess takes no lock.
            return False
        with revising(self._database) as sql:
            spent = sql.run(f"DELETE {valid} RETURNING player, kind, scope, label", code)
            for player, kind, scope, label in spent:
                if kind == "recovery":
                    revoke_all(sql, player)
                    revise(sql, player)
                _add(sql, player, replace(token, scope=scope, label=label or token.label), hashed)
        return bool(spent)


@contextmanager
def on_behalf_of(database: Database, caller: Caller) -> Iterator[Sql]:
    """Begin a change to an account, unless the caller's token has been revoked meanwhile."""
    with revising(database) as sql:
        if not sql.run("SELECT 1 FROM tokens WHERE id = ?", [caller.token_id]):
            raise not_valid()
        yield sql


def new_token(label: str | None, scope: Scope, now: Instant) -> Token:
    return Token(ids.new_token_id(), label, scope, now, None)


def _require_room(sql: Sql, player: str) -> None:
    if sql.run("SELECT COUNT(*) FROM tokens WHERE player = ?", [player])[0][0] >= MOST_TOKENS:
        raise Refusal("too_many_tokens", f"The account has {MOST_TOKENS} tokens. Revoke one.")


def _add(sql: Sql, player: str, token: Token, hashed: str) -> None:
    _require_room(sql, player)
    row = (token.id, token.label, token.scope, token.created_at, None, player, hashed)
    sql.insert(f"tokens ({_COLUMNS}, player, hash)", [row])


def _revoke(sql: Sql, player: str, token_id: str) -> bool:
    """Delete a token with its webhooks and its unspent codes, but not the recovery code."""
    own = [player, token_id]
    sql.run("DELETE FROM codes WHERE player = ? AND token = ? AND kind <> 'recovery'", own)
    drop_webhooks(sql, "player = ? AND token = ?", own)
    if found := sql.run("DELETE FROM tokens WHERE player = ? AND id = ? RETURNING id", own):
        revise(sql, player)
    return bool(found)


def _stop_resets(sql: Sql, player: str, which: str, parameter: str) -> None:
    stop = f"UPDATE tokens SET reset_at = NULL WHERE {which} AND reset_at IS NOT NULL RETURNING 1"
    if sql.run(stop, [parameter]):
        revise(sql, player)
