"""Request bodies, read strictly."""

import math
import re
from typing import TypeVar

import msgspec

from tailcut_domain.refusal import invalid, mismatch

T = TypeVar("T")

_may_hold_a_float = re.compile(rb"[0-9][.eE]").search


def _whole_if_exact(text: str) -> float:
    if not math.isfinite(number := float(text)):
        raise invalid(f"The number {text[:40]} is out of range.")
    return int(number) if number.is_integer() and abs(number) < 2**53 else number


_decode_any = msgspec.json.Decoder(float_hook=_whole_if_exact).decode


def read_json(body: bytes, decoder: msgspec.json.Decoder[T]) -> T:
    try:
        if _may_hold_a_float(body):  # To JSON Schema and to many languages, 12.0 is the integer 12.
            body = msgspec.json.encode(_decode_any(body))
        return decoder.decode(body)
    except msgspec.ValidationError as error:
        raise mismatch(error, decoder.type) from None
    except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
        raise invalid(f"Send the body as one JSON object in UTF-8 ({str(error)[:100]}).") from None
