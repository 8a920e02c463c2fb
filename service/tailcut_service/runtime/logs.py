"""Logs as JSON lines on standard error."""

import json
import logging
import os
import re
import threading
import time
import traceback
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

import msgspec
from cachetools import LRUCache

from tailcut_domain.table.records import instant

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

log = logging.getLogger("tailcut")

_REPEATS, _REPEAT_SECONDS = 3, 60

# In ASCII, so that no text can break a line or drive a terminal, whatever the stream's encoding.
_encode = json.JSONEncoder(separators=(",", ":")).encode


def log_request(fields: Mapping[str, object]) -> None:
    """Write a request's line, whose fields must be ASCII. `logging` would slow every move."""
    with suppress(OSError):  # A full disk must not stop the service as well.
        os.write(2, msgspec.json.encode(_line(time.time(), "info", "request", fields)) + b"\n")


def _line(at: float, level: str, message: str, fields: Mapping[str, object]) -> dict[str, object]:
    when = instant(datetime.fromtimestamp(at, UTC))
    line = {"at": when, "level": level, "message": message, "pid": os.getpid(), **fields}
    if current := request_id.get():
        line["request_id"] = current
    return line


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.name == "asyncio":  # It goes on to quote arguments, results and exceptions.
            message = re.split(r"[(<\n]", message)[0]
        line = _line(
            record.created, record.levelname.lower(), message, getattr(record, "fields", {})
        )
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote a hand or a seed, so only its place is logged.
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return _encode(line)


class _FewRepeats(logging.Filter):
    """Lets the same warning or error through only a few times a minute, and counts the others."""

    def __init__(self) -> None:
        self._seen: LRUCache[object, tuple[float, int]] = LRUCache(1_000)
        """For each line, when its minute began and how often it has come since."""
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno < logging.WARNING:
            return True
        fields = getattr(record, "fields", {})
        error = record.exc_info[0] if record.exc_info else None
        line, now = (record.getMessage(), error, *fields.values()), time.monotonic()
        with self._lock:
            began, count = self._seen.get(line, (now, 0))
            if now - began > _REPEAT_SECONDS:
                if count > _REPEATS:
                    record.fields = fields | {"left_out": count - _REPEATS}
                began, count = now, 0
            self._seen[line] = began, count + 1
        return count < _REPEATS


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    handler.addFilter(_FewRepeats())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(level.upper())


@contextmanager
def captured() -> Iterator[list[str]]:
    """Collect the messages that are logged inside, for a command to print in its own way."""
    messages: list[str] = []

    def keep(record: logging.LogRecord) -> bool:
        messages.append(record.getMessage())
        return False

    log.addFilter(keep)
    try:
        yield messages
    finally:
        log.removeFilter(keep)
