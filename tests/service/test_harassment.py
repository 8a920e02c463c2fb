"""Nobody can keep pestering a player with invitations."""

from itertools import count

import pytest

from tests.client import path_of, problem
from tests.service.tables import at_once

_own_queue = count(5_000)


def invite(host, guest):
    return host.post("/v1/games", {"ruleset": "dragons_tail", "seats": ["me", guest.id]})


def block(player, other, method="PUT"):
    assert player.request(method, f"/v1/me/blocks/{other.id}").status_code == 204


def play_together(host, guest):
    game = host.create("dragons_tail", ["me", guest.id], options={"max_turns": 2})
    guest.join(game)
    return at_once(lambda: host.play_out(game), lambda: guest.play_out(game))[0]


def test_starting_and_surrendering_gets_round_no_limit_on_any_server(pair):
    pest, victim = pair[0].register(), pair[0].register()
    for sent in range(100):
        if not (reply := invite(pest, victim)).is_success:
            break
        there, game = pair[sent % 2].client(pest), reply.json()
        there.ok("POST", path_of(game, "start"))
        there.ok("POST", path_of(game, "leave"))
    assert (sent, problem(reply)) == (20, (429, "rate_limited"))


def test_accepted_invitations_meet_no_limit(server):
    host, guest = server.register(), server.register()
    for _ in range(25):
        guest.join(invite(host, guest).json())
    assert invite(host, guest).is_success


def test_each_decline_doubles_the_pause_until_one_is_accepted(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock)
    host, guest = server.register(), server.register()

    def pause_after_declining():
        guest.ok("POST", path_of(game := invite(host, guest).json(), "decline"))
        again = host.post(path_of(game, "reserve"), {"seat": 1, "player": guest.id})
        assert problem(again) == problem(invite(host, guest)) == (429, "rate_limited")
        clock.advance(seconds := int(again.headers["retry-after"]))
        return round(seconds / 60)

    assert [pause_after_declining() for _ in range(3)] == [1, 2, 4]
    guest.join(invite(host, guest).json())
    clock.advance(1)
    assert pause_after_declining() == 1


def test_a_block_stops_invitations_until_it_is_lifted(pair):
    pest, victim = pair[0].register("Pest"), pair[1].register()
    pending = invite(pest, victim).json()
    block(victim, pest), block(victim, pest)
    assert victim.items("/v1/me/blocks") == [{"id": pest.id, "name": "Pest", "bot": False}]
    assert victim.game(pending)["seats"][1]["reserved_for"] is None
    heard = victim.items("/v1/me/notices")
    reserving = pest.post(path_of(pending, "reserve"), {"seat": 1, "player": victim.id})
    assert problem(invite(pest, victim)) == problem(reserving) == (403, "not_invitable")
    assert victim.items("/v1/me/notices") == heard
    block(victim, pest, "DELETE")
    assert victim.items("/v1/me/blocks") == []
    assert problem(invite(pest, victim)) == (429, "rate_limited")  # The block declined one.


@pytest.mark.parametrize(("other", "status"), [("me", 400), ("bot:random", 400), ("p_no", 404)])
def test_only_another_player_can_be_blocked(server, other, status):
    assert server.register().request("PUT", f"/v1/me/blocks/{other}").status_code == status


def test_a_blocked_players_rematch_never_reaches_the_blocker(server):
    pest, victim = server.register(), server.register()
    game = play_together(pest, victim)
    block(victim, pest)
    heard, rematch = victim.items("/v1/me/notices"), pest.ok("POST", path_of(game, "rematch"))
    assert rematch["seats"][1]["reserved_for"] is None
    assert victim.read(path_of(game, "rematch"))["game"] is None
    assert victim.items("/v1/me/notices") == heard
    assert problem(victim.post(path_of(game, "rematch"))) == (409, "seat_taken")


def test_matchmaking_keeps_the_two_apart_and_leaves_neither_waiting(pair):
    wanted = {"ruleset": "dragons_tail", "seats": 2, "turn_seconds": next(_own_queue)}
    victim, pest, third, fourth = (pair[number % 2].register() for number in range(4))
    block(victim, pest)

    def seek(player):
        return player.ok("POST", "/v1/matchmaking", json=wanted)["id"]

    first, second = seek(victim), seek(pest)
    assert first != second == seek(pest)
    assert problem(pest.post(path_of({"id": first}, "join"))) == (409, "seat_taken")
    block(victim, pest, "DELETE")
    assert seek(pest) == second
    assert [seek(third), seek(fourth)] == [first, second]


def test_a_player_may_take_invitations_only_from_past_players(server):
    choosy, friend, stranger = (server.register() for _ in range(3))
    play_together(friend, choosy)
    game = stranger.create("dragons_tail", ["me", choosy.id], options={"max_turns": 2})
    stranger.ok("POST", path_of(game, "start"))
    stranger.play_out(game)  # It has finished, but the guest never sat at it.
    choosy.ok("PATCH", "/v1/me", json={"invitations": "past_players"})
    assert choosy.read("/v1/me")["invitations"] == "past_players"
    assert problem(invite(stranger, choosy)) == (403, "not_invitable")
    assert invite(friend, choosy).is_success
    assert "invitations" not in choosy.ok("PATCH", "/v1/me", json={"invitations": "anybody"})
    assert invite(stranger, choosy).is_success
