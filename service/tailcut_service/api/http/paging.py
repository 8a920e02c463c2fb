"""Helpers for the routes that serve a list a page at a time."""

import base64
from collections.abc import Callable, Sequence
from typing import Annotated, Any, Generic, TypeVar

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.refusal import invalid
from tailcut_service.api.http.queries import Query

T = TypeVar("T")

CursorNumber = Annotated[int, Meta(ge=0, le=2**63 - 1)]
Key = Annotated[str, Meta(pattern=r"^[ -~]*$")]
Text = Annotated[str, Meta(pattern=r"^[^\x00]*$")]
"""Types for the parts of a cursor, which keep a forged cursor from upsetting a database driver."""

Cursor = Annotated[str, Meta(max_length=1_000, description="The `next` of the page before.")]


class Page(Struct, Generic[T]):
    """Part of a list. Keep going until `next` is null, however few the items."""

    items: Sequence[T]
    next: Annotated[str | None, Meta(description="Pass it as `cursor` for the next page.")]


class Paged(Query, kw_only=True):
    """The query parameters of a list that is read a page at a time."""

    limit: Annotated[int, Meta(ge=1, le=1000, description="The most items to return.")] = 100
    cursor: Cursor | None = None


def write_cursor(key: object) -> str:
    return base64.urlsafe_b64encode(msgspec.json.encode(key)).decode().rstrip("=")


def read_cursor(cursor: str | None, shape: Any) -> Any:
    """Return the key that a cursor holds, or None if there is no cursor."""
    if cursor is None:
        return None
    try:
        return msgspec.json.decode(base64.urlsafe_b64decode(cursor + "=="), type=shape)
    except (ValueError, msgspec.DecodeError):
        raise invalid("That cursor is not from this list. Pass `next` unchanged.") from None


def page_of(found: Sequence[T], limit: int, key: Callable[[T], object]) -> Page[T]:
    """Make a page from `found`, which has one item more than `limit` if the list goes on."""
    more = len(found) > limit
    return Page(found[:limit], write_cursor(key(found[limit - 1])) if more else None)
