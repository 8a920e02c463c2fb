"""Taking a player who will not come back out of every unfinished game."""

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_service.games.commands import Commands
from tailcut_service.runtime.fair_queue import FairQueue


async def withdraw(player: str, commands: Commands, lookups: FairQueue) -> None:
    """Call off the player's waiting tables, free their seats, and give those in play to bots."""

    def decide(draft: Draft) -> None:
        draft.append(seating.withdraw(draft.table, player, draft.seed))

    game_ids = await lookups.run(lambda store: store.live_games.involving(player))
    await commands.change_each(game_ids, decide)
