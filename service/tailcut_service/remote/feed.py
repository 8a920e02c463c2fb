"""A server's feed of exports, fetched a page ahead of whoever reads it."""

from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor

from msgspec import Raw, Struct

from tailcut_projections.export import FORMATS
from tailcut_service.remote.client import Query, Remote, RemoteError


class _Page(Struct):
    items: list[Raw]
    next: str | None


def feed_pages(remote: Remote, query: Query) -> Iterator[list[Raw]]:
    def fetch(cursor: str | None) -> _Page:
        asked = {**query, "formats": ",".join(FORMATS), "cursor": cursor}
        return remote.get("/exports", _Page, asked)

    ahead = ThreadPoolExecutor(1)
    try:
        page = fetch(None)
        while page.next is not None:
            if not page.items:
                raise RemoteError("/exports answered with an empty page that is not its last.")
            following = ahead.submit(fetch, page.next)
            yield page.items
            page = following.result()
        yield page.items
    finally:
        ahead.shutdown(wait=False)
