"""What the operator has decided."""

from litestar.di import NamedDependency

from tailcut_projections.rulings import Ruling
from tailcut_service.api.http.operation import operation
from tailcut_service.api.http.paging import CursorNumber, Page, Paged, page_of, read_cursor
from tailcut_service.runtime.fair_queue import Readers


@operation("GET", "/rulings", tag="Rulings")
async def list_rulings(query: Paged, readers: NamedDependency[Readers]) -> Page[Ruling]:
    """List the operator's rulings, oldest first.

    With these and the feed of exports, a mirror can recount every statistic and rating. They hold
    no name or tag that has been removed, and no unlisted game's id.
    """
    after, limit = read_cursor(query.cursor, CursorNumber) or 0, query.limit
    found = await readers.small.run(lambda store: store.sanctions.rulings(after, limit + 1))
    return page_of(found, limit, lambda ruling: ruling.id)


ROUTES = [list_rulings]
