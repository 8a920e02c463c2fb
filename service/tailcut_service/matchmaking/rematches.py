"""Playing again. An ended game has one successor, unless that is called off."""

from collections.abc import Iterator

from tailcut_domain.refusal import Refusal
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.state import Chair, Table
from tailcut_service.games.commands import Commands
from tailcut_service.games.factory import GameFactory, GamePlan
from tailcut_service.games.inviter import Inviter, require_no_block
from tailcut_service.players.cache import PlayerCache
from tailcut_service.store.ids import derived_game_id

_MOST_CALLED_OFF = 20


class Rematches:
    """The service that creates, joins and finds an ended game's rematch, for the routes.

    A rematch's id is derived from the ended game's, so all who ask reach one table, on any server.
    """

    def __init__(
        self,
        commands: Commands,
        factory: GameFactory,
        inviter: Inviter,
        players: PlayerCache,
        secret: bytes,
    ) -> None:
        self._commands = commands
        self._factory = factory
        self._inviter = inviter
        self._players = players
        self._secret = secret

    async def seat(self, ended: Table, me: str, entropy: str) -> Table:
        """Seat a player in the rematch, creating it if need be. Repeating this changes nothing."""
        _require_kept_seat(ended, me)
        apart = await self._inviter.kept_apart_from(me)

        def sit(draft: Draft) -> None:
            table = draft.table
            if table.seat_of(me) is None and table.status != "cancelled":
                if seating.kept_for(table, me) is None:
                    require_no_block(table, apart)
                seating.ration_joins(table, me)
                draft.append(seating.join(table, me, None, entropy))

        plan = await self._plan(ended, me, entropy)
        for game_id in self._successors(ended):
            with self._factory.prepare(game_id, plan) as new_draft:
                table = await self._commands.create_or_change(game_id, new_draft, sit, None)
            if table.status != "cancelled":
                return table
        raise Refusal("game_over", "This rematch has been called off too often. Create a game.")

    async def find(self, ended: Table, me: str) -> Table | None:
        """Return the rematch or None. Only players may ask: an unlisted game's id grants access."""
        _require_kept_seat(ended, me)
        for game_id in self._successors(ended):
            if (game := await self._commands.find(game_id)) is None:
                break
            if game.table.status != "cancelled":
                apart = await self._inviter.kept_apart_from(me)
                is_shown = (
                    game.table.seat_of(me) is not None or game.table.setup.creator not in apart
                )
                return game.table if is_shown else None
        return None

    def _successors(self, ended: Table) -> Iterator[str]:
        for attempt in range(_MOST_CALLED_OFF):
            yield derived_game_id(self._secret, f"rematch {ended.id} {attempt}")

    async def _plan(self, ended: Table, me: str, entropy: str) -> GamePlan:
        setup, chairs = ended.setup, ended.chairs
        profiles = await self._players.profiles(it.player or it.reserved_for for it in chairs)
        barred = await self._inviter.uninvitable(me, profiles)

        def seat(chair: Chair) -> str:
            player = chair.player or chair.reserved_for or ""
            if player == me:
                return "me"
            is_there = not chair.left and player in profiles and profiles[player].name
            return player if is_there and player not in barred else "open"

        return GamePlan(
            creator=me,
            ruleset=ended.ruleset,
            seats=list(map(seat, chairs)),
            options=setup.options,
            turn_seconds=setup.turn_seconds,
            visibility=setup.visibility,
            practice=setup.practice,
            notes=Notes(tag=ended.notes.tag, closes_declined=ended.notes.closes_declined),
            entropy=entropy,
        )


def _require_kept_seat(ended: Table, me: str) -> None:
    if (seat := ended.seat_of(me)) is None or ended.chairs[seat].left:
        raise Refusal("not_seated", "Only those who kept a seat to the end may ask for a rematch.")
    if not ended.ended:
        raise Refusal("game_not_over", "Ask for a rematch once this game has ended.")
