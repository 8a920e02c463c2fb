"""Reading the tables behind figures and ratings."""

from collections.abc import Callable
from typing import TypeVar

from tailcut_service.api.call import Call
from tailcut_service.readmodels.editions import Edition, read
from tailcut_service.readmodels.statistics import STATISTICS
from tailcut_service.store.database import Sql

T = TypeVar("T")


async def read_statistics(call: Call, reader: Callable[[Sql, Edition], T]) -> T:
    """Read tables that hold every game which had ended when the request arrived."""
    service = call.service
    await service.caught_up(STATISTICS)
    return await service.slow.run(read, service.store.database, STATISTICS, reader)
