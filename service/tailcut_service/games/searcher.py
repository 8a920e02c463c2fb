"""The search bot's moves. It thinks in worker processes, and holds nothing that play needs."""

from tailcut_domain.messages import Action, Event
from tailcut_domain.ruleset import this_deal
from tailcut_domain.table import play
from tailcut_domain.table.records import ruleset_events
from tailcut_domain.table.state import Table
from tailcut_service.games.repository import GameRepository
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.store.store import Store
from tailcut_service.store.unchecked import audited_on_failure

_USUAL_DEAL = 128
"""How many records to read back at first, in looking for the last deal."""


class Searcher:
    """Has the search bot choose its moves in worker processes, for the Scheduler."""

    def __init__(self, games: GameRepository, with_people: FairQueue, alone: FairQueue) -> None:
        self._games = games
        self._with_people = with_people
        self._alone = alone

    async def choose(self, table: Table, seat: int) -> Action:
        """Return the search bot's action for a seat, and charge the time to the current client."""
        seed = (await self._games.get(table.id, table.version)).seed
        is_alone = all(chair.automated for chair in table.chairs)
        queue = self._alone if is_alone else self._with_people
        return await queue.run_admitted(_choose, table, seat, seed)


def _choose(store: Store, table: Table, seat: int, seed: bytes) -> Action:
    with audited_on_failure(store, table.id):
        return play.bot_action(table, seat, seed, _latest_events(store, table, seed))


def _latest_events(store: Store, table: Table, seed: bytes) -> list[Event]:
    """Return the game's latest events, reaching back at least to the last deal."""
    events: list[Event] = []
    after, reach = table.version, _USUAL_DEAL
    while after and not this_deal(events):
        after, upto, reach = max(after - reach, 0), after, 2 * reach
        records = store.log.stretch(table, seed, after, upto).records
        events[:0] = ruleset_events(records)
    return events
