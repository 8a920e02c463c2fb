"""Every thread and process that blocking work runs in, and each client's share of them."""

from tailcut_service.runtime.fair_queue import FairQueue, Readers
from tailcut_service.runtime.jobs import in_this_process
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.runtime.threads import ThreadPool
from tailcut_service.runtime.workers import Workers
from tailcut_service.settings import Settings
from tailcut_service.store.store import Store


class Capacity:
    def __init__(self, store: Store, settings: Settings, quotas: Quotas) -> None:
        here, self._workers = in_this_process(store), Workers(settings)
        self.play = ThreadPool("play", threads=3, patience=4)
        """For clocks, and for catching up with another server's moves."""
        self.lookups = FairQueue("look-up", here, slots=2, patience=15, allowance=None)
        """For what a client needs in order to play: a token, a name, a game that is not cached."""
        small = quotas.allowance(share=0.2, burst=1, usual_seconds=0.001)
        bulk = quotas.allowance(share=0.5, burst=10, usual_seconds=0.2)
        self.readers = Readers(
            FairQueue("query", here, slots=3, patience=30, allowance=small),
            FairQueue(
                "bulk work", self._workers, slots=settings.bulk_workers, patience=30, allowance=bulk
            ),
        )
        gzip = quotas.allowance(share=0.3, burst=2, usual_seconds=0.001)
        self.compression = FairQueue("compression", here, slots=2, patience=60, allowance=gzip)

    def close(self) -> None:
        readers = self.readers
        for part in (self.play, self.lookups, readers.small, readers.bulk, self.compression):
            part.close()
        self._workers.close()
