from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.client import path_of, problem
from tests.observing import scrape
from tests.programs import eventually
from tests.service.archives import run
from tests.service.tables import in_turn, move, seated

WAITING = ["me", "open", "open", "open"]


def told(player, **query):
    return [(it["type"], it["game"]) for it in player.items("/v1/me/notices", **query)]


def test_an_invitation_and_its_cancellation_reach_a_guest_who_waits_at_another_server(pair):
    one, other = pair
    ada, bo = one.register(), other.register()
    with ThreadPoolExecutor(1) as thread:
        waiting = thread.submit(bo.read, "/v1/me/notices", wait=60)
        eventually(lambda: scrape(other.spectator).get("tailcut_open_waits long_poll"))
        game = ada.create(seats=["me", bo.id, "open", "open"], visibility="unlisted")
        (notice,) = waiting.result(20)["items"]
    expected = {"type": "invited", "game": game["id"], "version": 1, "at": game["created_at"]}
    details = {"ruleset": "snoozer", "by": {"id": ada.id, "name": "Ada"}}
    assert notice == {"id": notice["id"], **expected, **details}
    ada.ok("POST", path_of(game, "cancel"))
    assert told(bo, after=notice["id"]) == told(ada) == [("game_ended", game["id"])]
    assert told(one.register()) == []
    assert problem(one.spectator.get("/v1/me/notices")) == (401, "unauthenticated")


def test_a_notice_names_who_declined_and_who_won_as_they_are_called_now(pair):
    ada, bo = pair[0].register("Ada"), pair[1].register("Bo")
    game = ada.create(seats=["me", bo.id, "bot", "bot"], options={"max_rounds": 1})
    bo.ok("POST", path_of(game, "decline"))
    game = ada.play_out(ada.ok("POST", path_of(game, "start")))
    declined, _, ended = ada.items("/v1/me/notices")
    assert declined["by"] == {"id": bo.id, "name": "Bo"}
    winners = [game["seats"][it] for it in game["outcome"]["winners"]]
    assert ended["winners"] == [{"id": it["player"], "name": it["name"]} for it in winners]
    assert ended["reason"] == game["outcome"]["reason"]
    bo.request("DELETE", "/v1/me")
    assert ada.items("/v1/me/notices")[0]["by"] == {"id": bo.id, "name": None}


@pytest.mark.slow
def test_a_bot_plays_many_games_from_one_stream_that_moves_between_servers(pair):
    bot = pair[0].register()
    games = {bot.create(options={"max_rounds": 1, "full_deal": True})["id"] for _ in range(12)}
    heard = []
    while sum(it["type"] == "game_ended" for it in heard) < len(games):
        resume = {"Last-Event-ID": str(heard[-1]["id"])} if heard else {}
        with pair[len(heard) // 7 % 2].client(bot).notices(headers=resume) as messages:
            for kind, message_id, notice in messages:
                assert (kind, message_id) == ("notice", notice["id"])
                heard.append(notice)
                if notice["type"] == "your_turn":
                    game = bot.game({"id": notice["game"]})
                    bot.act(game, game["legal_actions"][0])  # So none is stale or told twice.
                if len(heard) % 7 == 0 or sum(it["type"] == "game_ended" for it in heard) == 12:
                    break
    assert [it["id"] for it in heard] == sorted({it["id"] for it in heard})
    lasting = [it for it in heard if it["type"] != "your_turn"]
    assert bot.items("/v1/me/notices", limit=5) == lasting
    assert len(lasting) == 2 * len(games)


def test_a_turn_that_others_share_is_told_once(server):
    game, players = seated(server, options={"full_deal": True})
    while players[0].game(game)["view"]["phase"] != "discard":
        move(game, players)
    last = players[players[0].game(game)["turn"][-1]]
    before = last.items("/v1/me/notices")
    assert [it["type"] for it in before] == ["game_started", "your_turn"]
    move(game, players)
    assert last.items("/v1/me/notices") == before


def test_a_player_hears_of_time_outs_and_of_the_turn_on_coming_back(database, start_server, clock):
    server = start_server(database, clock=clock)
    ada = server.register()
    game = ada.create(turn_seconds=100)
    for _ in range(2):
        seen = ada.game(game, wait=20)
        clock.advance(101)
        ada.events(game, after=seen["version"], wait=20)
    notices = ada.items("/v1/me/notices")
    assert [it["type"] for it in notices] == ["game_started", *["timed_out"] * 2, "bot_took_over"]
    ada.join(game)
    (turn,) = ada.read("/v1/me/notices", after=notices[-1]["id"], wait=20)["items"]
    assert turn["type"] == "your_turn"


def test_notices_are_copied_and_then_kept_for_30_days(new_database, start_server, clock):
    server = start_server(new_database("sqlite"))
    game, players = seated(server)
    ada, _ = in_turn(game, players)
    ada.ok("POST", path_of(ada.create(seats=WAITING), "cancel"))
    before = ada.items("/v1/me/notices")
    target = new_database("postgresql")
    assert run("copy", "--database", server.database, "--to", target).exit_code == 0
    ada = start_server(target, clock=clock).client(ada)
    assert ada.items("/v1/me/notices") == before
    clock.advance(30 * 86_400)
    eventually(lambda: ("timed_out", game["id"]) in told(ada))
    assert ada.items("/v1/me/notices")[0] == before[0]
    clock.advance(2 * 86_400)
    eventually(lambda: before[0] not in ada.items("/v1/me/notices"))
