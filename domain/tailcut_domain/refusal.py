"""Why a request was turned down."""

import re
from typing import Any

import msgspec
from msgspec import inspect


class Refusal(Exception):
    """The error for a request that was turned down and changed nothing.

    `code` is stable, and so is `rule`, which is set when the code is `illegal_action`. `detail`
    says what to do instead, and names no card that the caller cannot see.
    """

    def __init__(self, code: str, detail: str, rule: str | None = None) -> None:
        super().__init__(code, detail, rule)
        self.code = code
        self.detail = detail
        self.rule = rule

    def __str__(self) -> str:
        return self.detail


def illegal(rule: str, detail: str) -> Refusal:
    """Return the refusal for a well-formed action that the rules forbid just now."""
    return Refusal("illegal_action", detail, rule)


def invalid(detail: str) -> Refusal:
    """Return the refusal for a malformed or out-of-range request, whatever the state of play."""
    return Refusal("invalid_request", detail)


def mismatch(error: msgspec.ValidationError, kind: Any) -> Refusal:
    """Turn msgspec's error about a Struct's field into a refusal that says what is allowed."""
    advice = ""
    if field := re.search(r"at `\$\.(\w+)[^`]*`$", str(error)):
        expected = inspect.type_info(kind.__annotations__.get(field[1], Any))
        if isinstance(expected, inspect.Metadata):
            advice = (expected.extra_json_schema or {}).get("description", "")
            expected = expected.type
        if isinstance(expected, inspect.LiteralType):
            advice = f"Choose {', '.join(map(str, expected.values))}."
    return invalid(f"{str(error)[:300]}. {advice}".strip())


def require_turn(seat: int, turn: tuple[int, ...]) -> None:
    if seat not in turn:
        awaited = " and ".join(f"seat {other}" for other in turn) or "nobody"
        raise Refusal("not_your_turn", f"The game is waiting for {awaited}. Wait for your turn.")
