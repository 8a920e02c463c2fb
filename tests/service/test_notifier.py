"""The Notifier alone, with a fake listener."""

import asyncio
from contextlib import ExitStack
from unittest.mock import Mock, call

from tailcut_domain.table import seating
from tailcut_service.delivery.notifier import Notifier
from tailcut_service.games.cache import CachedGame
from tailcut_service.store.database import Listener, Topic
from tailcut_service.store.writes import Write
from tests.service.fakes import FakeClock, new_game, until

GAME = Topic("game", "g")


def cached(draft):
    return CachedGame(draft.table, draft.seed, list(draft.records))


async def woken(*subscriptions):
    """Which of them hear of something, once all that was scheduled has run."""
    waits = [asyncio.create_task(it.wait()) for it in subscriptions]
    for _ in range(5):
        await asyncio.sleep(0)
    return [not it.cancel() for it in waits]


def test_only_news_wakes_and_only_its_own_topic():
    async def scene(notifier, draft):
        with (
            notifier.subscribed(GAME, "ada") as ours,
            notifier.subscribed(Topic("game", "other"), "ada") as other,
        ):
            notifier.publish(first := cached(draft))
            assert await woken(ours, other) == [True, False]
            draft.append(seating.join(draft.table, "p_bo", None, ""))
            notifier.publish(cached(draft))
            assert await woken(ours) == [True]
            notifier.publish(first)
            assert await woken(ours) == [False]
            assert ours.channel.game.table == draft.table

    asyncio.run(scene(Notifier(Mock(Listener)), new_game("g", FakeClock())))


def test_a_write_wakes_the_player_in_turn_and_one_in_doubt_is_looked_at_again():
    draft, listener = new_game("g", FakeClock()), Mock(Listener)
    draft.append(seating.join(draft.table, "p_bo", None, ""))
    write = Write.of(draft)._replace(notices=())
    in_turn = Topic("player", draft.table.chairs[draft.table.turn[0]].player)

    async def scene(notifier):
        with (
            notifier.subscribed(in_turn, "one") as awaited,
            notifier.subscribed(Topic("player", "p_cy"), "other") as stranger,
        ):
            notifier.wake_players(write)
            assert await woken(awaited, stranger) == [True, False]
            listener.reset_mock()
            notifier.look_again(write)
            assert listener.mock_calls == [call.add(in_turn)]

    asyncio.run(scene(Notifier(listener)))


def test_a_topic_is_listened_for_while_anybody_waits():
    notifier = Notifier(listener := Mock(Listener))
    with notifier.subscribed(GAME, "ada"):
        with notifier.subscribed(GAME, "bo"):
            pass
        assert listener.mock_calls == [call.add(GAME)]
    assert (listener.mock_calls[1:], notifier.channel(GAME)) == ([call.remove(GAME)], None)


def test_in_a_crowd_a_player_hears_at_once_and_the_others_in_turn():
    async def scene(notifier, stack):
        crowd = [stack.enter_context(notifier.subscribed(GAME, "crowd")) for _ in range(50)]
        player = stack.enter_context(notifier.subscribed(GAME, "p_ada"))
        notifier.publish(cached(new_game("g", FakeClock())))
        assert await woken(player, *crowd) == [True] + [False] * 50
        waits = [asyncio.create_task(it.wait()) for it in crowd]
        running = asyncio.create_task(notifier.run())
        await until(lambda: all(it.done() for it in waits))
        running.cancel()

    with ExitStack() as stack:
        asyncio.run(scene(Notifier(Mock(Listener)), stack))


def test_closing_lets_go_of_those_who_wait_and_those_who_come_later():
    notifier = Notifier(Mock(Listener))
    with notifier.subscribed(GAME, "ada") as early:
        assert not early.closed
        notifier.close()
        with notifier.subscribed(Topic("player", "p_bo"), "bo") as late:
            assert early.closed and late.closed
