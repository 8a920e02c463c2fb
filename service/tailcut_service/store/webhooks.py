"""Players' webhooks. Each belongs to the token that made it, and is deleted with that token."""

from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.records import Instant
from tailcut_service.store.database import Database
from tailcut_service.store.players import WEBHOOKS_LOCK, drop_webhooks
from tailcut_service.store.sql import Sql
from tailcut_service.store.tokens import Caller, on_behalf_of

MOST_WEBHOOKS = 10


class Webhook(Struct):
    """An address to which my notices are posted."""

    id: Annotated[str, Meta(examples=["w_k7d2mxa5nhe4tvq3"])]
    url: Annotated[str, Meta(examples=["https://bot.example/tailcut"])]
    types: Annotated[list[str] | None, Meta(description="The types of notice. Null means all.")]
    token_id: Annotated[str, Meta(description="The token that made it, with which it is deleted.")]
    created_at: Instant
    stopped: Annotated[bool, Meta(description="Whether a 410 has ended its deliveries.")] = False
    pending: Annotated[int, Meta(description="How many notices have yet to be delivered.")] = 0
    last_error: Annotated[str | None, Meta(description="Why the latest failure came about.")] = None
    last_error_at: Instant | None = None
    last_delivered_at: Instant | None = None


class Webhooks:
    """The table of webhooks, as their owners add, list and delete them."""

    def __init__(self, database: Database) -> None:
        self._database = database

    def exist(self) -> bool:
        return bool(self._database.query("SELECT 1 FROM webhooks LIMIT 1"))

    def seen_by(self, caller: Caller) -> list[Webhook]:
        """Return an account's webhooks, oldest first. A token for play sees only its own."""
        found = self._database.query(
            "SELECT id, url, types, token, created_at, stopped, "
            "(SELECT COUNT(*) FROM deliveries WHERE webhook = webhooks.id), "
            "last_error, last_error_at, last_delivered_at "
            "FROM webhooks WHERE player = ? ORDER BY created_at, id",
            [caller.id],
        )
        return [
            Webhook(id_, url, types and types.split(), token, at, bool(stopped), *rest)
            for id_, url, types, token, at, stopped, *rest in found
            if caller.scope == "account" or token == caller.token_id
        ]

    def require_room(self, player: str) -> None:
        with self._database.reading() as sql:
            _require_room(sql, player)

    def add(self, by: Caller, webhook: Webhook, secret: str) -> None:
        """Store a webhook, which gets the notices of whatever is stored after this moment."""
        with on_behalf_of(self._database, by) as sql:
            sql.lock(WEBHOOKS_LOCK)
            _require_room(sql, by.id)
            ((head,),) = sql.run(f"SELECT MAX({sql.dialect.position}) FROM stored_events")
            types = webhook.types and f" {' '.join(webhook.types)} "
            own = webhook.id, by.id, by.token_id, webhook.url, types, secret, webhook.created_at
            columns = "id, player, token, url, types, secret, created_at, position"
            sql.insert(f"webhooks ({columns})", [(*own, head or 0)])

    def remove(self, by: Caller, webhook_id: str) -> bool:
        """Delete a webhook that the caller can see, and return whether there was one."""
        if not any(it.id == webhook_id for it in self.seen_by(by)):
            return False
        with on_behalf_of(self._database, by) as sql:
            drop_webhooks(sql, "id = ?", [webhook_id])
        return True


def _require_room(sql: Sql, player: str) -> None:
    if sql.run("SELECT COUNT(*) FROM webhooks WHERE player = ?", [player])[0][0] >= MOST_WEBHOOKS:
        raise Refusal("too_many_webhooks", f"The account has {MOST_WEBHOOKS} webhooks. Delete one.")
