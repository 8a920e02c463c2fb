"""Letting a few at a time through, separately for each of any number of keys."""

import asyncio
from collections.abc import Hashable
from weakref import WeakValueDictionary


class Gates:
    """A semaphore for each key, which exists only while somebody holds it or waits for it."""

    def __init__(self, width: int = 1) -> None:
        self._width = width
        self._gates: WeakValueDictionary[Hashable, asyncio.Semaphore] = WeakValueDictionary()

    def __getitem__(self, key: Hashable) -> asyncio.Semaphore:
        if (gate := self._gates.get(key)) is None:
            gate = self._gates[key] = asyncio.Semaphore(self._width)
        return gate
