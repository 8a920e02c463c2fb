"""Adding a webhook once its URL has agreed, and listing and deleting webhooks."""

import asyncio
import secrets
from collections.abc import Callable

from tailcut_domain.refusal import Refusal
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.gates import Gates
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store import ids
from tailcut_service.store.tokens import Caller
from tailcut_service.store.webhooks import Webhook
from tailcut_service.webhooks.addresses import require_url
from tailcut_service.webhooks.messages import Challenge, ChallengeMessage
from tailcut_service.webhooks.sender import MOST_REPLY_BYTES, Sender

_CHALLENGES_AT_ONCE = 256
_CHALLENGES_PER_ADDRESS = 8


class Registrar:
    """Manages a player's webhooks for the API. It accepts only a URL that answers a challenge."""

    def __init__(
        self,
        sender: Sender | None,
        queue: FairQueue,
        quotas: Quotas,
        clock: Clock,
        on_added: Callable[[], None],
    ) -> None:
        """Set up the registrar. With no `sender`, webhooks can only be listed and deleted."""
        self._sender = sender
        self._queue = queue
        self._quotas = quotas
        self._clock = clock
        self._on_added = on_added
        self._by_address = Gates(_CHALLENGES_PER_ADDRESS)
        self._challenges = asyncio.Semaphore(_CHALLENGES_AT_ONCE)

    async def add(
        self, caller: Caller, address: str, url: str, types: list[str] | None, secret: str
    ) -> Webhook:
        if self._sender is None:
            detail = "This server's operator has turned webhooks off. Use /v1/me/notices."
            raise Refusal("webhooks_off", detail)
        require_url(url, self._sender.networks)
        async with self._by_address[address], self._challenges:
            await self._queue.run(lambda store: store.webhooks.require_room(caller.id))
            with self._quotas.challenging(address):
                await self._challenge(self._sender, url, secret)
        webhook = Webhook(ids.new_webhook_id(), url, types, caller.token_id, self._clock.now())
        await self._queue.run(lambda store: store.webhooks.add(caller, webhook, secret))
        self._on_added()
        return webhook

    async def seen_by(self, caller: Caller) -> list[Webhook]:
        return await self._queue.run(lambda store: store.webhooks.seen_by(caller))

    async def remove(self, caller: Caller, webhook_id: str) -> None:
        if not await self._queue.run(lambda store: store.webhooks.remove(caller, webhook_id)):
            raise Refusal("not_found", "You have no webhook with that id. List them to see.")

    async def _challenge(self, sender: Sender, url: str, secret: str) -> None:
        challenge = secrets.token_hex(16)
        message = ChallengeMessage("webhook.verify", self._clock.now(), Challenge(challenge))
        reply = await sender.post(url, secret, f"msg_{secrets.token_hex(12)}", message)
        if reply.error or challenge.encode() not in reply.body:
            cause = reply.error or f"The reply's first {MOST_REPLY_BYTES} bytes did not hold it."
            raise Refusal(
                "webhook_unverified",
                f"The URL must answer webhook.verify with a 2xx that holds data.challenge. {cause}",
            )
