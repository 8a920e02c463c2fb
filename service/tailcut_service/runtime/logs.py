"""Logs as JSON lines on standard error."""

import json
import logging
import re
import traceback
from contextvars import ContextVar
from datetime import UTC, datetime
from pathlib import Path

from tailcut_domain.table.records import instant

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)

log = logging.getLogger("tailcut")

# In ASCII, so that no text can break a line or drive a terminal, whatever the stream's encoding.
_encode = json.JSONEncoder(separators=(",", ":")).encode


class _JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.name == "asyncio":  # It goes on to quote arguments, results and exceptions.
            message = re.split(r"[(<\n]", message)[0]
        line = {
            "at": instant(datetime.fromtimestamp(record.created, UTC)),
            "level": record.levelname.lower(),
            "message": message,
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
        return _encode(line)


def configure(level: str) -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_JsonLines())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    log.setLevel(level.upper())
