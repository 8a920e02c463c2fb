"""Every thread and process that blocking work runs in, and each client's share of them."""

from functools import partial

from tailcut_service.runtime.fair_queue import FairQueue, Readers
from tailcut_service.runtime.jobs import in_this_process
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.runtime.workers import Workers
from tailcut_service.settings import Settings
from tailcut_service.store.store import Store


class Capacity:
    """The threads and workers of one server, apart by kind so that no kind starves another."""

    def __init__(self, store: Store, settings: Settings, quotas: Quotas) -> None:
        here = in_this_process(store)
        self._workers = Workers(settings, niceness=10)
        self._follower_workers = Workers(settings, niceness=2)
        queue = partial(FairQueue, address_of=quotas.crowding.address_of)
        self.play = ThreadPool("play", threads=3, timeout_seconds=4)
        """The threads for clocks, and for catching up with another server's moves."""
        self.lookups = queue("look-up", here, slots=2, timeout_seconds=15, allowance=None)
        """The queue for what a client needs in order to play: a token, a name, an uncached game."""
        small = quotas.allowance(share=0.2, burst=1, usual_seconds=0.001)
        bulk = quotas.allowance(share=0.5, burst=10, usual_seconds=0.2)
        self.readers = Readers(
            queue("query", here, slots=3, timeout_seconds=30, allowance=small),
            queue(
                "bulk work",
                self._workers,
                slots=settings.bulk_workers,
                timeout_seconds=30,
                allowance=bulk,
            ),
        )
        self.followers = queue(
            "follower", self._follower_workers, slots=1, timeout_seconds=120, allowance=None
        )
        """The queue for the log's followers, which get a core before clients' bulk work does."""
        gzip = quotas.allowance(share=0.3, burst=2, usual_seconds=0.001)
        self.compression = queue("compression", here, slots=2, timeout_seconds=60, allowance=gzip)
        self.searches = tuple(
            queue(
                "search",
                self._workers,
                slots=slots,
                timeout_seconds=3_600,
                allowance=quotas.allowance(share=share, burst=10, usual_seconds=0.03),
            )
            for slots, share in ((settings.bulk_workers, 0.5), (1, 0.25))
        )
        """The search bot's two queues: for tables with people, and for tables without."""

    def close(self) -> None:
        readers = self.readers
        queues = self.lookups, readers.small, readers.bulk, self.compression, self.followers
        self.play.close()
        for queue in (*queues, *self.searches):
            queue.close()
        self._workers.close()
        self._follower_workers.close()
