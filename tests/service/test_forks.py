"""Playing on from a moment of an ended game, over HTTP."""

import json
import subprocess
import sys

import pytest

from tailcut_domain.messages import Move, as_json
from tailcut_domain.registry import RULESETS
from tailcut_projections.export import event_decoder
from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.settings import Settings
from tests.client import AGAINST_BOTS, path_of, problem
from tests.servers import ROOT
from tests.service.archives import exported, run
from tests.service.test_what_viewers_see import CARD

OPTIONS = {"snoozer": {"max_rounds": 2}, "dragons_tail": {"max_turns": 30}}


def ended_game(player, ruleset="snoozer", **settings):
    """The player joins with entropy, which the fork's shuffles must have too."""
    game = player.create(ruleset, ["open", *["bot"] * 3], options=OPTIONS[ruleset], **settings)
    player.join(game, entropy="salt")
    return player.play_out(game)


def own_turns(player, game):
    return [it["game"] for it in player.items(path_of(game, "replay")) if it["game"]["turn"] == [0]]


@pytest.fixture(scope="module", params=OPTIONS)
def origin(request, server):
    player = server.register("Ada")
    return player, ended_game(player, request.param)


def test_a_fork_stands_where_the_game_stood_and_the_same_moves_repeat_it(origin):
    ada, game = origin
    turns = own_turns(ada, game)
    moment = turns[len(turns) // 2]
    forked = ada.fork(game, moment["version"])
    assert forked["forked_from"] == {"game": game["id"], "version": moment["version"]}
    assert (forked["practice"], forked["visibility"], forked["rated"]) == (True, "unlisted", False)
    assert (forked["view"], forked["legal_actions"]) == (moment["view"], moment["legal_actions"])
    ruleset = RULESETS.find(game["ruleset"])
    for record in ada.events(game, after=moment["version"]):
        event = event_decoder(ruleset).decode(json.dumps(record["event"]))
        if isinstance(event, Move) and event.seat == 0:
            ada.game(forked, wait=20)
            ada.act(forked, as_json(ruleset.action_of(event)))
    end = ada.game(forked, wait=20)
    assert (end["outcome"], end["view"]) == (game["outcome"], game["view"])


def test_a_forks_export_stands_alone_and_gives_nobody_the_inherited_moves(
    server, origin, tmp_path, database
):
    ada, game = origin
    bob = server.register("Bob")
    forked = bob.play_out(bob.fork(game, own_turns(ada, game)[3]["version"]))
    export = server.spectator.read(path_of(forked, "export"))
    assert (export["format"], export["forked_from"]) == ("tailcut/3", forked["forked_from"])
    assert ada.id not in json.dumps(export)
    (file := tmp_path / "fork.json").write_text(json.dumps(export))
    assert run("verify", file).exit_code == 0
    subprocess.run([sys.executable, ROOT / "examples/verify.py", file], check=True)
    inherited, own = run("replay", file).stdout.split("Play goes on from here")
    assert "Seat 0 " in inherited and "Bob" in own and "Seat 0 " not in own
    assert "Bob" not in inherited.split("This game plays on")[1].split("Bob takes seat 0")[0]
    assert run("import", file, "--database", database).exit_code == 0
    assert exported(database) == [export]


def test_a_fork_is_in_no_statistic_feed_or_list_of_a_stranger(server, origin):
    _, game = origin
    bob = server.register("Bob")
    forked = bob.play_out(bob.fork(game, 1))
    assert [it["forked_from"] for it in bob.items("/v1/games", player="me")] == [
        {"game": game["id"], "version": 1}
    ]
    assert server.spectator.items("/v1/games", player=bob.id) == []
    assert server.spectator.items("/v1/stats/results/facts", player=bob.id) == []
    feed = server.spectator.items("/v1/exports", after=game["id"], formats="tailcut/3")
    assert forked["id"] not in [it["id"] for it in feed]


def test_an_unlisted_origins_id_is_shown_only_to_those_who_had_it(server):
    ada, bob, guest = server.register(), server.register(), server.register()
    game = ended_game(ada, visibility="unlisted")
    forked = bob.fork(game, 1, [guest.id, "bot", "bot", "bot"])
    guest.join(forked)
    with bob.stream(forked, only="game") as messages:  # The viewers now share their encodings.
        assert next(messages)[2]["forked_from"]["game"] == game["id"]
        assert server.spectator.game(forked)["forked_from"] == {"game": None, "version": 1}
    guest.play_out(forked)
    assert (
        ada.game(forked)["forked_from"] == bob.game(forked)["forked_from"] == forked["forked_from"]
    )
    for stranger in (guest, server.spectator):
        said = [stranger.get("/v1/games", player=guest.id), stranger.get("/v1/me/notices")]
        said += [stranger.get(path_of(forked, it)) for it in ("export", "audit", "scores")]
        for viewer in (0, "all", "spectator"):
            routes = ((), ("events",), ("replay",), ("story",), ("stream",))
            said += [stranger.get(path_of(forked, *it), viewer=viewer) for it in routes]
        assert sum(it.is_success for it in said) >= len(said) - 1
        assert not [it.url for it in said if game["id"] in it.text]


def test_nobody_sees_a_hand_by_sitting_down_at_a_fork_that_waits(server, origin):
    ada, game = origin
    forked, eve = ada.fork(game, 1, ["me", "open", "open", "bot"]), server.register()
    public = set(CARD.findall(json.dumps(server.spectator.events(forked))))
    assert eve.join(forked, seat=1)["view"] is None
    said = [eve.get(path_of(forked, it)).text for it in ("events", "story")]
    said.append(eve.get(path_of(forked, "replay"), story=True).text)
    with eve.stream(forked) as messages:
        said += [json.dumps(next(messages)[2]) for _ in eve.events(forked)]
    assert set(CARD.findall("".join(said))) == public
    assert problem(eve.get(path_of(forked, "start-proof"))) == (409, "game_not_started")
    ada.ok("POST", path_of(forked, "start"))
    dealt = next(it["event"] for it in eve.events(forked) if it["event"]["type"] == "Dealt")
    assert "??" not in dealt["hands"][1] and set(dealt["hands"][0]) == {"??"}


def test_a_packed_game_can_be_forked_and_a_repeated_key_makes_one_fork(database, start_server):
    server = start_server(database)
    game = ended_game(ada := server.register())
    assert run("archive", "--database", database).exit_code == 0
    key = {"Idempotency-Key": "once"}
    last = ada.fork(game, game["version"], headers=key)
    assert last["outcome"] == game["outcome"]
    assert ada.fork(game, game["version"], headers=key) == last
    again = ada.post(path_of(game, "fork"), {"version": 1, "seats": AGAINST_BOTS}, headers=key)
    assert problem(again) == (422, "idempotency_key_reused")
    assert run("archive", "--database", database).exit_code == 0
    assert run("rebuild", "--database", database).exit_code == 0
    assert ada.items("/v1/games", player="me")[0]["forked_from"] == last["forked_from"]
    assert run("verify", "--database", database).exit_code == 0


def test_copying_records_is_paced():
    quotas = Quotas(Settings(), Clock())
    for _ in range(5):
        quotas.fork("p_ada", 10_000)
    with pytest.raises(OverQuota, match="forking games faster"):
        quotas.fork("p_ada", 1)
    quotas.fork("p_bo", 10_000)


def test_refusals(server, origin):
    ada, game = origin

    def refusal(of, version=1, seats=AGAINST_BOTS, client=ada):
        return problem(client.post(path_of(of, "fork"), {"version": version, "seats": seats}))

    assert refusal(ada.create()) == (409, "game_not_over")
    called_off = ada.ok("POST", path_of(ada.create(seats=["open"] * 4), "cancel"))
    assert refusal(called_off) == (409, "game_not_started")
    assert refusal({"id": "g_none"}) == refusal(game, game["version"] + 1) == (404, "not_found")
    assert refusal(game, client=server.spectator) == (401, "unauthenticated")
    for wrong in ({"version": 0}, {"version": 5_001}, {"seats": ["me"]}, {"seats": ["me"] * 4}):
        assert refusal(game, **wrong) == (400, "invalid_request")
    assert refusal(game, seats=["me", "bot:none", "bot", "bot"]) == (400, "invalid_request")
