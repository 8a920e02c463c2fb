"""Waking the clients who are waiting for a game or a turn."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Bell:
    """One waiting client. It holds no news, only the fact that there is some, so it cannot grow."""

    __slots__ = ("_rung", "_sleeper", "closed")

    def __init__(self) -> None:
        self.closed = False
        self._rung = False
        self._sleeper: asyncio.Future[None] | None = None

    def ring(self) -> None:
        self._rung = True
        self._wake()

    def close(self) -> None:
        self.closed = True
        self.ring()

    async def wait(self, seconds: float) -> bool:
        """Whether the bell has rung since the last wait, or does so in time."""
        if not self._rung:
            loop = asyncio.get_running_loop()
            self._sleeper = loop.create_future()
            alarm = loop.call_later(seconds, self._wake)
            try:
                await self._sleeper
            finally:
                alarm.cancel()
        rung, self._rung = self._rung, False
        return rung

    def _wake(self) -> None:
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)


class Bells:
    """Bells by subject: the id of a game or of a player."""

    def __init__(self) -> None:
        self._bells: dict[str, set[Bell]] = {}
        self._closed = False

    @contextmanager
    def listening(self, subject: str) -> Iterator[Bell]:
        bell = Bell()
        if self._closed:
            bell.close()
        self._bells.setdefault(subject, set()).add(bell)
        try:
            yield bell
        finally:
            self._bells[subject].remove(bell)
            if not self._bells[subject]:
                del self._bells[subject]

    def ring(self, subject: str) -> None:
        for bell in self._bells.get(subject, ()):
            bell.ring()

    def close(self) -> None:
        """Let every client go, now and from now on."""
        self._closed = True
        for bells in self._bells.values():
            for bell in bells:
                bell.close()
