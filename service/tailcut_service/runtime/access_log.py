"""A line for each request, in the form of the other logs. They are written a batch at a time."""

import asyncio
import json
import os
import sys
import time
from contextlib import suppress
from datetime import UTC, datetime
from functools import lru_cache

from tailcut_domain.table.records import instant

_DELAY_SECONDS = 0.05
_UNTORN_BYTES = 4_096  # What a pipe takes whole, though other workers write to it too.

_quoted = lru_cache(maxsize=1_024)(json.dumps)


class AccessLog:
    def __init__(self) -> None:
        self._waiting: list[tuple[float, str, int, float, str, str | None, str]] = []

    def add(
        self, operation: str, status: int, seconds: float, address: str, id_: str | None, mark: str
    ) -> None:
        """`mark` is the request's id. Only the address may need escaping."""
        if not self._waiting:
            asyncio.get_running_loop().call_later(_DELAY_SECONDS, self.flush)
        self._waiting.append((time.time(), operation, status, seconds, address, id_, mark))

    def flush(self) -> None:
        waiting, self._waiting, text, pid = self._waiting, [], "", os.getpid()
        for ended, operation, status, seconds, address, id_, mark in waiting:
            about = f'"id":"{id_}",' if id_ else ""
            line = (
                f'{{"at":"{instant(datetime.fromtimestamp(ended, UTC))}","level":"info",'
                f'"message":"request","pid":{pid},"operation":"{operation}","status":{status},'
                f'"ms":{seconds * 1000:.1f},"address":{_quoted(address)},{about}'
                f'"request_id":"{mark}"}}\n'
            )
            if len(text) + len(line) > _UNTORN_BYTES:
                _write(text)
                text = ""
            text += line
        _write(text)


def _write(text: str) -> None:
    with suppress(OSError):  # A full disk must not stop the service as well.
        sys.stderr.write(text)
        sys.stderr.flush()
