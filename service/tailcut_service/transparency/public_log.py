"""The public log, as one server keeps and signs it. Only what has been committed is signed."""

import asyncio

from tailcut_domain.refusal import Refusal
from tailcut_domain.table.events import GameEnded
from tailcut_projections.transparency.signed_notes import Signer
from tailcut_projections.transparency.statements import Checkpoint, Proof
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.logs import log
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.store.errors import StoreError, Unavailable
from tailcut_service.store.log import not_over
from tailcut_service.store.store import Store
from tailcut_service.store.tree import TreeHead
from tailcut_service.transparency.sequencing import enter_some

_IDLE_SECONDS = 1
_BUSY_SECONDS = 0.05


class PublicLog:
    def __init__(
        self, store: Store, signer: Signer, threads: ThreadPool, queries: FairQueue
    ) -> None:
        self.signer = signer
        self._store = store
        self._threads = threads
        self._queries = queries
        self._entering = asyncio.Lock()
        self._latest = -1, ""

    async def run(self) -> None:
        """If the key is replaced this ends, and with it the server's liveness."""
        while True:
            try:
                head, behind = await self._enter()
            except StoreError:  # Others report an outage.
                await asyncio.sleep(_IDLE_SECONDS)
                continue
            if head.key != str(self.signer.verifier):
                log.critical("The log's key has been replaced. Restart this server.")
                return
            await asyncio.sleep(_BUSY_SECONDS if behind else _IDLE_SECONDS)

    async def checkpoint(self) -> tuple[int, str]:
        """Its size and its note. Unless there is a backlog, it has all that was committed."""
        size = (await self._queries.run(_head_if_current) or (await self._enter())[0]).size
        if (latest := self._latest)[0] != size:
            root = await self._queries.run(lambda store: store.tree.of_size(size).root())
            latest = self._latest = size, Checkpoint(size, root).signed(self.signer)
        return latest

    async def proof(self, game_id: str) -> str:
        """Of an ended game's last entry."""
        return str(await self._queries.run(_proof, game_id, *await self.checkpoint()))

    async def _enter(self) -> tuple[TreeHead, bool]:
        async with self._entering:
            return await self._threads.run(enter_some, self._store)


def _head_if_current(store: Store) -> TreeHead | None:
    head = store.tree.head()
    return None if store.log.starts_and_endings(head.reached, 1) else head


def _proof(store: Store, game_id: str, size: int, checkpoint: str) -> Proof:
    if not (last := store.log.last(game_id)) or last.topic != GameEnded.__name__:
        raise not_over()
    reached, number = store.tree.head().reached, store.tree.number_of(last.position)
    if number is None and reached >= last.position:
        raise Refusal("game_damaged", "This game's records were too damaged to enter in the log.")
    if number is None or number >= size:
        raise Unavailable("The public log has yet to reach a game.")
    return Proof(number, store.tree.of_size(size).audit_path(number), checkpoint)
