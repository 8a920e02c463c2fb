"""Long polls and streams."""

import re
import socket
from concurrent.futures import ThreadPoolExecutor
from contextlib import ExitStack, contextmanager
from pathlib import Path

import pytest

from tests.client import path_of
from tests.programs import eventually
from tests.service.tables import in_turn, move, seated, types


def open_waits(server, kind):
    found = re.search(
        rf'tailcut_open_waits{{kind="{kind}"}} (\d+)', server.spectator.get("/metrics").text
    )
    return int(found[1]) if found else 0


@contextmanager
def held(server, ask):
    """A long poll that the server is known to be holding."""
    eventually(lambda: open_waits(server, "long_poll") == 0)
    with ThreadPoolExecutor(1) as thread:
        reply = thread.submit(ask)
        eventually(lambda: open_waits(server, "long_poll") == 1)
        yield reply


def raw_request(server, target):
    connection = socket.socket()
    connection.setsockopt(socket.SOL_SOCKET, socket.SO_RCVBUF, 1024)
    connection.connect(("127.0.0.1", server.port))
    connection.sendall(f"GET {target} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode())
    return connection


def test_a_players_wait_lasts_until_that_players_turn(pair):
    one, other = pair
    game, players = seated(one)
    third = other.client(players[(game["turn"][0] + 2) % 4])
    with held(other, lambda: third.game(game, wait=50)) as reply:
        move(game, players)
        move(game, players)
        assert reply.result()["version"] == game["version"] + 2


def test_a_spectators_wait_lasts_until_the_next_event(pair):
    one, other = pair
    game, players = seated(one)
    with held(other, lambda: other.spectator.game(game, wait=50)) as reply:
        assert move(game, players)["hash"] == reply.result()["hash"]
    after = game["version"] + 1
    with held(other, lambda: other.spectator.events(game, after=after, wait=50)) as reply:
        assert [move(game, players)["hash"]] == [record["hash"] for record in reply.result()]


def test_my_turns_wait_for_a_game_and_put_the_earliest_deadline_first(pair):
    one, other = pair
    ada = one.register()
    with held(other, lambda: other.client(ada).read("/v1/me/turns", wait=50)) as reply:
        slow = ada.create(turn_seconds=5000)
        assert [game["id"] for game in reply.result()["items"]] == [slow["id"]]
    quick = ada.game(ada.create(turn_seconds=500), wait=20)
    turns = other.client(ada).items("/v1/me/turns", limit=1)
    assert [game["id"] for game in turns] == [quick["id"], slow["id"]]
    assert turns[0] == quick


def test_a_wait_that_runs_out_gives_things_as_they_stand(server):
    game, _ = seated(server)
    assert server.spectator.game(game, wait=0.05)["version"] == game["version"]
    assert server.spectator.events(game, after=game["version"], wait=0.05) == []


@pytest.mark.parametrize(("kind", "route"), [("long_poll", "?wait=60"), ("stream", "/stream")])
def test_a_client_that_hangs_up_is_let_go(server, kind, route):
    game, _ = seated(server)
    with raw_request(server, path_of(game) + route):
        eventually(lambda: open_waits(server, kind) == 1)
    eventually(lambda: open_waits(server, kind) == 0, seconds=10)


def test_a_stream_carries_moves_from_another_server(pair):
    one, other = pair
    game, players = seated(one)
    watcher = other.client(players[1])
    with watcher.stream(game, after=game["version"]) as messages:
        assert next(messages) == ("game", game["version"], watcher.game(game))
        version = move(game, players)["version"]
        assert next(messages) == ("record", version, watcher.events(game)[-1])
        assert next(messages) == ("game", version, watcher.game(game))


def test_a_stream_cut_after_every_message_adds_up_to_the_events(pair):
    ada = pair[0].register()
    game = ada.create("dragons_tail", options={"max_turns": 25})
    records, last_id = [], ""
    with ThreadPoolExecutor(1) as thread:
        playing = thread.submit(ada.play_out, game)
        while "GameEnded" not in types(records[-1:]):
            reader = pair[len(records) % 2].client(ada)
            with reader.stream(game, headers={"Last-Event-ID": last_id}) as messages:
                for kind, message_id, data in messages:
                    last_id = str(message_id or last_id)
                    if kind == "record":
                        records.append(data)
                        break
        playing.result()
    assert records == ada.events(game)
    with ada.stream(game, headers={"Last-Event-ID": last_id}) as messages:
        ((kind, last_id, final),) = messages
    assert (kind, final) == ("game", ada.game(game))
    resumed = ada.request("GET", path_of(game, "stream"), headers={"Last-Event-ID": str(last_id)})
    assert resumed.status_code == 204
    assert ada.get(path_of(game, "stream"), after=final["version"]).status_code == 204


@pytest.mark.parametrize("only", ["record", "game"])
def test_only_picks_one_kind_and_the_stream_closes_at_the_end(server, only):
    game = server.register().create(seats=["bot"] * 4, options={"max_rounds": 8})
    with server.spectator.stream(game, only=only) as messages:
        received = [(kind, version) for kind, version, _ in messages if kind]
    assert {kind for kind, _ in received} == {only}
    assert received[-1][1] == server.spectator.game(game)["version"]


@pytest.mark.parametrize("query", [{}, {"viewer": 0}])
def test_a_leaver_never_sees_the_next_occupants_cards(pair, query):
    one, other = pair
    leaver, heir = one.register(), one.register()
    game = leaver.create("dragons_tail", ["me", "open"], options={"max_turns": 4})
    with other.client(leaver).stream(game, **query) as messages:
        assert next(data for kind, _, data in messages if kind == "game")["you"] == 0
        leaver.ok("POST", path_of(game, "leave"))
        heir.join(game, seat=0)
        leaver.ok("POST", path_of(game, "start"))
        heir.play_out(game)
        records = [data for kind, _, data in messages if kind == "record"]
    public = one.spectator.events(game, after=game["version"])
    # Asked for by number, the lost seat ends the stream.
    assert records == (public[: len(records)] if query else public)
    assert ("Dealt" in types(records)) != bool(query)


def test_a_revoked_token_ends_its_stream(server):
    game, players = seated(server)
    player, _ = in_turn(game, players)
    erased = players[(players.index(player) + 1) % 4]
    with erased.stream(game, only="game") as messages:
        next(messages)
        erased.request("DELETE", "/v1/me")
        player.act(game, {"type": "pass"})
        assert list(messages) == []


def test_an_idle_stream_has_a_heartbeat(new_database, start_server):
    server = start_server(new_database("sqlite"), heartbeat_seconds=0.05)
    game, _ = seated(server)
    with server.spectator.stream(game, only="game") as messages:
        assert [next(messages)[0] for _ in range(3)] == ["game", None, None]


def test_readers_who_read_nothing_hold_no_thread_and_delay_nobody(new_database, start_server):
    server = start_server(new_database("sqlite"))
    ada = server.register()
    endless = {"target": 500, "max_rounds": 40, "full_deal": True}
    game = ada.create(seats=["open", *["bot:random"] * 6], options=endless)
    with ExitStack() as stack:
        for _ in range(40):
            stack.enter_context(raw_request(server, path_of(game, "stream")))
        eventually(lambda: open_waits(server, "stream") == 40)
        ada.ok("POST", path_of(game, "start"))
        with ada.stream(game, only="game") as messages:
            assert [data for kind, _, data in messages if kind][-1]["status"] == "finished"
        assert len(list(Path(f"/proc/{server.process.pid}/task").glob("*"))) < 20
