"""Why a request was turned down."""

import re
from typing import Any

import msgspec
from msgspec import inspect


class Refusal(Exception):
    """A request that changes nothing.

    `code` is stable, and so is `rule`, which is set when the code is `illegal_action`.
    `detail` says what to do instead, and names no card that the caller cannot see.
    """

    def __init__(self, code: str, detail: str, rule: str | None = None) -> None:
        super().__init__(code, detail, rule)
        self.code = code
        self.detail = detail
        self.rule = rule

    def __str__(self) -> str:
        return self.detail


def illegal(rule: str, detail: str) -> Refusal:
    """A well-formed action that the rules forbid just now."""
    return Refusal("illegal_action", detail, rule)


def invalid(detail: str) -> Refusal:
    """A request that is malformed or out of range, whatever the state of play."""
    return Refusal("invalid_request", detail)


def mismatch(error: msgspec.ValidationError, kind: Any) -> Refusal:
    """msgspec says what is wrong with a Struct's field. This adds what would be right."""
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
