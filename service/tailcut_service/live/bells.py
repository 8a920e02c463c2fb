"""Waking the clients who are waiting for a game or a turn."""

import asyncio
from collections.abc import Iterator
from contextlib import contextmanager


class Bell:
    """One waiting client. It holds no news, only the fact that there is some, so it cannot grow."""

    __slots__ = ("_alarm", "_rung", "_sleeper", "closed", "overdue")

    def __init__(self) -> None:
        self.closed = False
        self.overdue = False
        self._rung = False
        self._sleeper: asyncio.Future[None] | None = None
        self._alarm: asyncio.TimerHandle | None = None

    def ring(self) -> None:
        self._rung = True
        if self._sleeper is not None and not self._sleeper.done():
            self._sleeper.set_result(None)

    def set_alarm(self, seconds: float) -> None:
        """Ring after this long, news or no news, and be `overdue` from then on."""
        self._cancel_alarm()
        self.overdue = False
        self._alarm = asyncio.get_running_loop().call_later(seconds, self._time_up)

    def close(self) -> None:
        self.closed = True
        self._cancel_alarm()
        self.ring()

    async def wait(self) -> None:
        """Return at once if the bell has rung since the last wait."""
        if not self._rung:
            self._sleeper = asyncio.get_running_loop().create_future()
            await self._sleeper
        self._rung = False

    def _time_up(self) -> None:
        self.overdue = True
        self.ring()

    def _cancel_alarm(self) -> None:
        if self._alarm is not None:
            self._alarm.cancel()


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
            bell.close()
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
