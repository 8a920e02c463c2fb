"""The public log, as one server keeps and signs it. Only what has been committed is signed."""

import asyncio
from contextlib import suppress

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.events import GameEnded
from tailcut_projections.transparency.signed_notes import Signer
from tailcut_projections.transparency.statements import IMPORTED, STARTED, Checkpoint, Proof
from tailcut_service.followers.runner import Followers
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import StoreError
from tailcut_service.store.log import not_over
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG, RetiredKey, TreeHead

_KEY_CHECK_SECONDS = 1


class PublicLog:
    """Signs checkpoints of the tree that the Sequencer keeps, and proves that games are in it."""

    def __init__(self, signer: Signer, followers: Followers, queries: FairQueue) -> None:
        self.signer = signer
        self._followers = followers
        self._queries = queries
        self._latest = -1, ""

    async def run(self) -> None:
        """Watch the key. If it is replaced this ends, and with it the server's liveness."""
        while True:
            with suppress(StoreError):  # StoreHealth reports an outage.
                if (await self._queries.run(_head)).key != str(self.signer.verifier):
                    log.critical("The log's key has been replaced. Restart this server.")
                    return
            await asyncio.sleep(_KEY_CHECK_SECONDS)

    async def checkpoint(self) -> tuple[int, str]:
        """Return the size and the signed note of a tree with all that has been acknowledged."""
        await self._followers.catch_up(PUBLIC_LOG)
        size = (await self._queries.run(_head)).size
        if (latest := self._latest)[0] != size:
            root = await self._queries.run(lambda store: store.tree.of_size(size).root())
            latest = self._latest = size, Checkpoint(size, root).signed(self.signer)
        return latest

    async def proof(self, game_id: str, version: int) -> str:
        """Return the proof of the entry for a game's end, which the request saw at this version."""
        return str(await self._queries.run(_proof, game_id, version, *await self.checkpoint()))

    async def start_proof(self, game_id: str) -> str:
        """Return the proof of the entry for a started game, with the entry as its extra data."""
        return str(await self._queries.run(_start_proof, game_id, *await self.checkpoint()))

    async def retired_keys(self) -> list[RetiredKey]:
        return await self._queries.run(lambda store: store.tree.retired_keys())


def _head(store: Store) -> TreeHead:
    return store.tree.head()


def _proof(store: Store, game_id: str, version: int, size: int, checkpoint: str) -> Proof:
    if (last := store.log.last(game_id)) is None or last[2:] != (version, GameEnded.__name__):
        raise not_over()
    entries = store.tree.entries_of(game_id)
    if (
        number := next(
            (n for n, it in entries.items() if it.is_last and it.version == version), None
        )
    ) is None:
        raise Refusal("game_damaged", "This game's records were too damaged to enter in the log.")
    return Proof(number, store.tree.of_size(size).audit_path(number), checkpoint)


def _start_proof(store: Store, game_id: str, size: int, checkpoint: str) -> Proof:
    for number, entry in store.tree.entries_of(game_id).items():
        if entry.kind in (STARTED, IMPORTED) and number < size:
            path = store.tree.of_size(size).audit_path(number)
            return Proof(number, path, checkpoint, entry.line.encode())
    raise Refusal("game_damaged", "This game has started, but the log has no entry for its start.")
