"""Registering, finding and changing players."""

import hmac
import unicodedata
from collections.abc import Iterable

from msgspec.structs import replace

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import Registry
from tailcut_domain.table.state import BOT_PREFIX, is_bot
from tailcut_projections.game import FORMER_PLAYER, bot_name
from tailcut_service.players.cache import PlayerCache
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.names import name_key, trimmed
from tailcut_service.store.players import Account, InvitedBy
from tailcut_service.store.tokens import Caller


class Accounts:
    """Registers, finds and renames players for the API, with the checks on names and quotas."""

    def __init__(
        self,
        cache: PlayerCache,
        queue: FairQueue,
        quotas: Quotas,
        rulesets: Registry,
        registration_key: str | None,
    ) -> None:
        self._cache = cache
        self._queue = queue
        self._quotas = quotas
        self._bots = built_in_bots(rulesets)
        self._registration_key = unicodedata.normalize("NFC", registration_key or "")

    async def register(
        self, name: str, bot: bool, label: str | None, address: str, key: bytes
    ) -> tuple[Account, str]:
        name = new_name(name, self._bots)
        self._quotas.registration(address)
        if self._registration_key and not hmac.compare_digest(key, self._registration_key.encode()):
            raise Refusal(
                "unauthenticated",
                "This server is closed. Ask its operator for the Registration-Key header's value.",
            )
        return await self._queue.run(lambda store: store.players.register(name, bot, label))

    async def find(self, player_id: str) -> Account:
        """Return the person or built-in bot with this id, or refuse with `not_found`."""
        if player_id in self._bots or (could_be_id(player_id) and not is_bot(player_id)):
            for profile in (await self._cache.profiles([player_id])).values():
                return Account(player_id, profile.name, profile.bot)
        raise Refusal(
            "not_found", "There is no player with that id. Check the id, or search by name."
        )

    async def require_id(self, parameter: str, text: str) -> None:
        """Refuse a name that is given for an id, which would look like a player with no games."""
        if not (text.startswith(("p_", BOT_PREFIX)) or await self._cache.profiles([text])):
            raise invalid(
                f"Give {parameter} a player's id, or me. /v1/players?name= finds the id for a name."
            )

    async def named(self, name: str, after_id: str, limit: int) -> list[Account]:
        return await self._queue.run(lambda store: store.players.by_name(name, after_id, limit))

    async def starting(self, prefix: str, after: tuple[str, str], limit: int) -> list[Account]:
        return await self._queue.run(lambda store: store.players.by_prefix(prefix, after, limit))

    async def change(
        self, me: Caller, name: str | None, bot: bool | None, invitations: InvitedBy | None
    ) -> Caller:
        """Change whatever is not None. A name that is no longer given out may be kept."""
        name = None if name is None or name == me.name else new_name(name, self._bots)
        await self._queue.run(lambda store: store.players.change(me.id, name, bot, invitations))
        bot, invitations = me.bot if bot is None else bot, invitations or me.invitations
        return replace(me, name=name or me.name, bot=bot, invitations=invitations)


def built_in_bots(rulesets: Registry) -> set[str]:
    return {BOT_PREFIX + bot for ruleset in rulesets for bot in ruleset.bots}


def new_name(given: str, bots: Iterable[str]) -> str:
    """Return a name trimmed, unless it is blank or is what the service shows for something else."""
    if not (name := trimmed(given)):
        raise invalid("A name needs a character that can be seen.")
    if name_key(name) in map(name_key, (FORMER_PLAYER, *map(bot_name, bots))):
        raise invalid("The service shows that name for something else. Choose another.")
    return name
