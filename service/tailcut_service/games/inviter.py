"""Whether one player may invite another: blocks, the guest's own choice, and the limits."""

from collections.abc import Awaitable, Callable, Collection, Sequence
from contextlib import ExitStack

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import Instant, later
from tailcut_domain.table.state import Table
from tailcut_service.games.commands import Commands
from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.fair_queue import FairQueue
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.invitations import INVITATIONS_KEPT_SECONDS, InvitationHistory
from tailcut_service.store.players import Account
from tailcut_service.store.store import Store
from tailcut_service.store.writes import milliseconds

_SECONDS_PER_LAPSE = 60
_SECONDS_AFTER_A_DECLINE = 60


class Inviter:
    """Checks invitations before a game is created or a seat is reserved, and keeps blocks.

    The limits count what is stored, so they hold across servers, and no setting lifts them.
    """

    def __init__(
        self,
        commands: Commands,
        lookups: FairQueue,
        quotas: Quotas,
        clock: Clock,
        most: int,
        have_played: Callable[[str, str], Awaitable[bool]],
    ) -> None:
        """`most` is how many of a creator's invitations one guest may have to answer."""
        self._commands = commands
        self._lookups = lookups
        self._quotas = quotas
        self._clock = clock
        self._most = most
        self._have_played = have_played

    async def invite(self, creator: str, guests: Sequence[str], until_stored: ExitStack) -> None:
        """Refuse unless each guest is a player who takes another invitation from this creator."""
        if not (others := [guest for guest in guests if guest != creator]):
            return
        under_way = [
            until_stored.enter_context(self._quotas.inviting(creator, it)) for it in others
        ]
        recent = later(self._clock.now(), -self._most * _SECONDS_PER_LAPSE)
        accounts, barred, histories = await self._lookups.run(_look_up, creator, others, recent)
        for guest, more in zip(others, under_way, strict=True):
            if (account := accounts.get(guest)) is None:
                raise invalid(
                    f"The seat {guest!r} is not me, open, bot, bot:NAME or a player's id."
                )
            if account.name is None:
                raise invalid(f"The player {guest} has been erased. Invite somebody else.")
            is_choosy = account.invitations == "past_players"
            if guest in barred or (is_choosy and not await self._have_played(creator, guest)):
                raise Refusal("not_invitable", f"You cannot invite {guest}. Invite somebody else.")
            self._require_within_limits(histories[guest], more)

    async def kept_apart_from(self, player: str) -> set[str]:
        """Return the players who have blocked this one, or whom this one has blocked."""
        return await self._lookups.run(lambda store: store.invitations.kept_apart_from(player))

    async def uninvitable(self, creator: str, guests: Collection[str]) -> set[str]:
        """Return the suspended among these guests, and all whom a block keeps from the creator."""
        return await self._lookups.run(_uninvitable, creator, guests)

    async def block(self, player: str, blocked: str) -> None:
        """Store a block, and decline whatever invitations the blocked player has already sent."""

        def decline(draft: Draft) -> None:
            if any(chair.absent_guest == player for chair in draft.table.chairs):
                draft.append([] if draft.table.ended else seating.decline(draft.table, player))

        await self._lookups.run(lambda store: store.invitations.block(player, blocked))
        games = await self._lookups.run(lambda it: it.invitations.pending_games(blocked, player))
        await self._commands.change_each(games, decline)

    async def unblock(self, player: str, blocked: str) -> None:
        await self._lookups.run(lambda store: store.invitations.unblock(player, blocked))

    def _require_within_limits(self, history: InvitationHistory, under_way: int) -> None:
        if history.declined:
            pause = _SECONDS_AFTER_A_DECLINE * 2 ** (len(history.declined) - 1)
            passed = (self._clock.milliseconds() - milliseconds(history.declined[0])) / 1000
            if (wait := min(pause, INVITATIONS_KEPT_SECONDS) - passed) > 0:
                raise OverQuota("That player has just declined an invitation of yours.", wait)
        if history.lapsed >= self._most:
            detail = "Too many of your invitations to that player have ended unanswered."
            raise OverQuota(detail, self._most * _SECONDS_PER_LAPSE)
        if history.pending + under_way >= self._most:
            detail = f"That player has {self._most} of your invitations to answer."
            raise OverQuota(f"{detail} Wait, or cancel one.", 10)


def require_no_block(table: Table, apart: Collection[str]) -> None:
    """Refuse a free seat at a table of matchmaking's or a rematch, if a block keeps it away."""
    if any(chair.player in apart for chair in table.chairs):
        raise Refusal("seat_taken", "This table has no seat for you. Join another game.")


def _look_up(
    store: Store, creator: str, guests: Sequence[str], recent: Instant
) -> tuple[dict[str, Account], set[str], dict[str, InvitationHistory]]:
    accounts = {it.id: it for it in store.players.by_ids(list(filter(could_be_id, guests)))}
    histories = {guest: store.invitations.history(creator, guest, recent) for guest in accounts}
    return accounts, _uninvitable(store, creator, accounts), histories


def _uninvitable(store: Store, creator: str, guests: Collection[str]) -> set[str]:
    return store.invitations.kept_apart_from(creator) | store.sanctions.among("suspended", guests)
