"""JSON for files that people keep, which shells and editors with other code pages cannot spoil."""

import json
import re

import msgspec

_BEYOND_ASCII = re.compile(rb"[\x80-\xff]+")


def ascii_json(value: object) -> bytes:
    """Return compact JSON with each character beyond ASCII as an escape, which msgspec cannot."""
    encoded = msgspec.json.encode(value)
    if encoded.isascii():
        return encoded
    return _BEYOND_ASCII.sub(lambda run: json.dumps(run[0].decode())[1:-1].encode(), encoded)
