"""A clock that a test sets while a server reads it."""

import struct
import time

from tailcut_service.runtime.clock import Clock

_OFFSETS = struct.Struct("dd")


class SettableClock(Clock):
    """The real time, plus offsets that are kept in a file."""

    def __init__(self, path):
        self.path = path

    def wall(self):
        return time.time() + self._offsets()[0]

    def elapsed(self):
        return time.monotonic() + self._offsets()[1]

    def advance(self, seconds):
        """Let time pass."""
        self._shift(seconds, seconds)

    def step(self, seconds):
        """Set the wall clock forward or back, as an operator or NTP does."""
        self._shift(seconds, 0)

    def _offsets(self):
        return _OFFSETS.unpack(self.path.read_bytes()) if self.path.exists() else (0, 0)

    def _shift(self, wall, elapsed):
        offsets, draft = self._offsets(), self.path.with_suffix(".new")
        draft.write_bytes(_OFFSETS.pack(offsets[0] + wall, offsets[1] + elapsed))
        draft.replace(self.path)
