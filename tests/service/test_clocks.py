"""Time-outs, takeovers and bots, with no request to prompt them."""

import os
import signal
import socket
from http.client import HTTPResponse

import pytest

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.client import path_of, problem
from tests.programs import eventually
from tests.service.archives import run, tamper
from tests.service.tables import at_once, in_turn, move, seated, types

TURN, GRACE = 600, 30


def left_behind(database, *, age, **tables):
    """Games that a server which has since died left behind."""
    with Store(database) as store:
        ada, _ = store.players.register("Ada")
        for name, seats in tables.items():
            draft = Draft.new_game(
                name,
                RULESETS.find("dragons_tail"),
                seats,
                creator=ada.id,
                seed=bytes(32),
                now=later(now(), -age),
                turn_seconds=TURN,
            )
            store.log.append([Write.of(draft)])
    return [{"id": name} for name in tables]


def next_events(server, game):
    return types(server.spectator.events(game, after=game["version"], wait=30))


def let_the_clocks_run(server):
    """Returns once the server has enforced a deadline that came after all earlier ones."""
    marker, _ = seated(server, "dragons_tail", 2, turn_seconds=1)
    assert next_events(server, marker)[0] == "TurnTimedOut"


def is_unchanged(server, game):
    let_the_clocks_run(server)
    return server.spectator.game(game)["version"] == game["version"]


def test_two_missed_turns_hand_the_seat_to_a_bot_until_its_player_returns(
    database, start_server, clock
):
    one, other = (start_server(database, clock=clock) for _ in range(2))
    game, (ada, bea) = seated(one, "dragons_tail", 2, turn_seconds=TURN)
    while (seen := bea.game(game))["seats"][0]["control"] == "player":
        if seen["legal_actions"]:
            bea.act(game, seen["legal_actions"][-1])
        else:
            clock.advance(TURN)
            next_events(other, seen)
    events = [record["event"] for record in ada.events(game)]
    clocked = [it for it in events if it["type"] in ("TurnTimedOut", "BotTookOver")]
    assert clocked == [{"type": "TurnTimedOut", "seat": 0}] * 2 + [
        {"type": "BotTookOver", "seat": 0}
    ]
    assert problem(ada.post(path_of(game, "actions"), {"type": "pass"})) == (409, "not_your_turn")
    assert ada.items("/v1/me/turns") == []
    assert ada.join(game)["seats"][0]["control"] == "player"
    assert "PlayerReturned" in types(ada.events(game))


def test_a_move_that_races_its_time_out_has_one_outcome(database, start_server, clock):
    one, other = (start_server(database, clock=clock) for _ in range(2))
    turns = [in_turn(*seated(one, turn_seconds=TURN)) for _ in range(8)]
    clock.advance(TURN)

    def race(player, seen, watched):
        if watched:  # These go as the time-outs are being written.
            next_events(one, watched)
        expecting = {"If-Match": str(seen["version"])}
        response = other.client(player).post(
            path_of(seen, "actions"), {"type": "pass"}, headers=expecting
        )
        following = player.events(seen, after=seen["version"])[0]["event"]
        assert following["seat"] == seen["you"]
        return response.status_code, following["type"] == "TurnTimedOut"

    watched = [None] * 3 + [turns[3][1]] * 5
    outcomes = at_once(
        *(lambda it=it: race(*it[0], it[1]) for it in zip(turns, watched, strict=True))
    )
    assert {(412, True)} <= set(outcomes) <= {(200, False), (412, True)}


def test_clocks_and_bots_resume_after_a_restart_and_a_grace(database, start_server, clock):
    lobby, overdue, bots = left_behind(
        database, age=90_000, lobby=["me", "open"], overdue=["me", "bot"], bots=["bot"] * 4
    )
    launched, server = now(), start_server(database, clock=clock)

    def ended():  # The list, since reading a game would itself load it.
        games = server.spectator.items("/v1/games")
        return {game["id"]: game["status"] for game in games if game["outcome"]}

    assert eventually(ended) == {bots["id"]: "finished"}
    eventually(lambda: clock.advance(GRACE) or len(ended()) == 3)
    assert ended() == {lobby["id"]: "cancelled", overdue["id"]: "finished", bots["id"]: "finished"}
    records = server.spectator.events(overdue)
    assert records[types(records).index("TurnTimedOut")]["at"] >= later(launched, GRACE)
    assert run("verify", "--database", database).exit_code == 0


def test_clocks_and_bots_survive_the_server_that_ran_them(database, start_server, clock):
    doomed, heir = (start_server(database, clock=clock) for _ in range(2))
    game, players = seated(doomed, turn_seconds=TURN)
    bots = players[0].create(seats=["bot:random"] * 4, options={"target": 500, "max_rounds": 30})
    doomed.kill()
    clock.advance(TURN)
    assert next_events(heir, game)[0] == "TurnTimedOut"
    eventually(lambda: heir.spectator.game(bots)["outcome"])


@pytest.mark.parametrize("servers", [1, 2])
def test_a_move_that_a_stalled_server_holds_is_not_timed_out(
    database, start_server, clock, servers
):
    stalled, *others = [start_server(database, clock=clock) for _ in range(servers)]
    clock.advance(GRACE)
    in_turn(*seated(stalled, turn_seconds=TURN))  # Only a server with players sends heartbeats.
    fresh = "SELECT * FROM heartbeats WHERE answered >= ?", [clock.milliseconds()]
    with Store(database) as store:
        eventually(lambda: store.database.query(*fresh))
    player, seen = in_turn(*seated(stalled, turn_seconds=2))
    os.kill(stalled.process.pid, signal.SIGSTOP)
    pass_through_a_stopped_server(stalled, others, player, seen, clock)


def test_a_move_that_a_starting_server_holds_is_not_timed_out(database, start_server, clock):
    starting, other = [start_server(database, clock=clock) for _ in range(2)]
    starting.stop()
    clock.advance(GRACE)
    player, seen = in_turn(*seated(other, turn_seconds=2))

    def takes_connections():
        with socket.socket() as probe:
            return probe.connect_ex(("127.0.0.1", starting.port)) == 0

    starting.launch()
    eventually(takes_connections, 90)
    os.kill(starting.process.pid, signal.SIGSTOP)
    pass_through_a_stopped_server(starting, [other], player, seen, clock)


def pass_through_a_stopped_server(stopped, others, player, seen, clock):
    """The move is sent in time, and the server goes on only after the deadline."""
    with socket.create_connection(("127.0.0.1", stopped.port)) as wire:
        head = f"Host: a\r\nAuthorization: Bearer {player.token}\r\nContent-Length: 15"
        wire.sendall(
            f'POST {path_of(seen, "actions")} HTTP/1.1\r\n{head}\r\n\r\n{{"type":"pass"}}'.encode()
        )
        clock.advance(2.5)
        for other in others:
            assert other.spectator.events(seen, after=seen["version"], wait=1) == []
        os.kill(stopped.process.pid, signal.SIGCONT)
        response = HTTPResponse(wire)
        response.begin()
    assert response.status == 200
    assert types(player.events(seen, after=seen["version"]))[0] == "Passed"


def test_turns_still_time_out_when_the_wall_clock_steps_back(database, start_server, clock):
    server = start_server(database, clock=clock)
    game, players = seated(server, turn_seconds=TURN)
    clock.step(-3_600)
    eventually(lambda: "wall clock is behind" in server.output())
    assert "stepped by -3600 s" in server.output()
    assert is_unchanged(server, game)
    clock.advance(TURN)
    assert next_events(server, game)[0] == "TurnTimedOut"

    game = move(game, players)
    assert is_unchanged(server, game)
    server.restart()
    clock.advance(TURN)
    assert next_events(server, game)[0] == "TurnTimedOut"

    game = move(game, players)
    clock.step(3_600)
    eventually(lambda: "stepped by +3600 s" in server.output())
    clock.advance(TURN)
    assert next_events(server, game)[0] == "TurnTimedOut"
    assert run("verify", "--database", database).exit_code == 0


def test_a_step_back_while_no_server_runs_stops_no_clock(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock)
    game, _ = seated(server, turn_seconds=TURN)
    server.kill()
    clock.step(-3_600)
    server.start()
    eventually(lambda: "wall clock is behind" in server.output())
    clock.advance(TURN)
    assert next_events(server, game)[0] == "TurnTimedOut"


def test_players_get_the_grace_when_the_wall_clock_steps_forward(database, start_server, clock):
    server = start_server(database, clock=clock)
    clock.advance(GRACE)
    game, players = seated(server, seats=5, turn_seconds=TURN, options={"full_deal": True})
    while len(game["turn"]) == 1:
        game = move(game, players)
    clock.step(3_600)
    game = move(game, players)
    assert len(game["turn"]) > 1
    assert is_unchanged(server, game)
    clock.advance(GRACE)
    assert next_events(server, game)[0] == "TurnTimedOut"
    assert run("verify", "--database", database).exit_code == 0


def test_tables_of_bots_do_not_stall_a_persons_game(new_database, start_server):
    server = start_server(new_database("sqlite"))
    ada = server.register()
    endless = {"target": 500, "max_rounds": 200, "full_deal": True}
    crowd = at_once(*[lambda: ada.create(seats=["bot:random"] * 4, options=endless)] * 40)
    assert ada.play_out(ada.create(options={"max_rounds": 1}))["status"] == "finished"
    assert "playing" in {ada.game(game)["status"] for game in crowd}


def test_a_game_that_cannot_be_read_stops_no_other(new_database, start_server):
    database = new_database("sqlite")
    left_behind(database, age=60, first=["bot"] * 2, second=["bot"] * 2)
    tamper(database, "first", 1, lambda row: row.replace(b"dragons_tail", b"poker"))
    server = start_server(database)
    eventually(lambda: "first is damaged" in server.output())
    with Store(database) as store:
        eventually(lambda: store.log.game("second").folded().ended)
