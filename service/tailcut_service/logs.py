"""Logs as JSON lines on standard error."""

import logging
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

import msgspec

from tailcut_domain.table.records import instant

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

log = logging.getLogger("tailcut")


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line = {
            "at": instant(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "message": record.getMessage(),
            "pid": record.process,
            **getattr(record, "fields", {}),
        }
        if current := request_id.get():
            line["request_id"] = current
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own text may quote a hand or a seed, so only its place is logged.
            line["error"] = type(error).__name__
            line["stack"] = [
                f"{'/'.join(Path(frame.filename).parts[-2:])}:{frame.lineno} {frame.name}"
                for frame in traceback.extract_tb(error.__traceback__)
            ]
        return msgspec.json.encode(line).decode()


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    log.setLevel(level.upper())
