import pytest

from tests.client import path_of, problem
from tests.service.tables import in_turn, move, seated, types


@pytest.mark.parametrize("ruleset", ["snoozer", "dragons_tail"])
def test_games_are_all_there_after_a_restart(database, start_server, ruleset):
    server = start_server(database)
    ada = server.register()
    finished = ada.play_out(
        ada.create(ruleset, options={"max_rounds": 2} if ruleset == "snoozer" else {})
    )
    live, players = seated(server, ruleset)
    move(live, players)
    before = [(player.game(live), player.events(live)) for player in players]
    server.restart()
    assert finished["status"] == "finished"
    assert ada.game(finished) == finished
    assert [(player.game(live), player.events(live)) for player in players] == before
    assert move(live, players)["version"] > before[0][0]["version"]


def test_rulesets_say_what_can_be_asked_for(server):
    snoozer, dragons = server.spectator.items("/v1/rulesets", limit=1)
    assert (snoozer["name"], snoozer["min_seats"], snoozer["max_seats"]) == ("snoozer", 4, 7)
    assert snoozer["bots"] == ["bot:heuristic", "bot:random", "bot:search"]
    assert snoozer["options"]["target"]["maximum"] == 500
    assert [snoozer["defaults"][seats]["teams"] for seats in "45"] == [True, False]
    assert dragons["defaults"]["7"] | {"dragons": 3, "decks": 2} == dragons["defaults"]["7"]


def test_a_table_fills_and_starts(server):
    ada, bea, cy = (server.register(name) for name in ("Ada", "Bea", "Cy"))
    response = ada.post("/v1/games", {"ruleset": "snoozer", "seats": ["me", bea.id, "open", "bot"]})
    game = response.json()
    assert (response.status_code, response.headers["location"]) == (201, path_of(game))
    assert (response.headers["etag"], response.headers["cache-control"]) == ('"3"', "no-store")
    assert (game["status"], game["you"], game["view"], game["turn"]) == ("waiting", 0, None, [])
    assert [(seat["name"], seat["control"], seat["reserved_for"]) for seat in game["seats"]] == [
        ("Ada", "player", None),
        (None, None, bea.id),
        (None, None, None),
        ("Heuristic bot", "bot", None),
    ]
    assert problem(cy.post(path_of(game, "join"), {"seat": 1})) == (409, "seat_taken")
    assert cy.join(game)["you"] == 2
    assert problem(cy.post(path_of(game, "join"))) == (409, "already_seated")
    assert bea.join(game, entropy="abc")["status"] == "playing"
    assert problem(server.register().post(path_of(game, "join"))) == (409, "game_started")


def test_only_the_creator_starts_or_cancels(server):
    ada, bea = server.register(), server.register()
    started, cancelled = (ada.create(seats=["open", bea.id, "open", "me"]) for _ in range(2))
    for verb in ("start", "cancel"):
        assert problem(bea.post(path_of(started, verb))) == (403, "not_creator")
    controls = [seat["control"] for seat in ada.ok("POST", path_of(started, "start"))["seats"]]
    assert controls == ["bot", "bot", "bot", "player"]
    assert problem(ada.post(path_of(started, "cancel"))) == (409, "game_started")
    ended = ada.ok("POST", path_of(cancelled, "cancel"))
    assert (ended["status"], ended["outcome"]) == (
        "cancelled",
        {"winners": [], "reason": "cancelled"},
    )
    assert problem(bea.post(path_of(cancelled, "join"))) == (409, "game_over")


def test_a_leaver_keeps_the_view_while_a_bot_plays_on(server):
    ada = server.register()
    game = ada.create("dragons_tail")
    left = ada.ok("POST", path_of(game, "leave"))
    assert (left["you"], left["seats"][0]["control"], left["seats"][0]["left"]) == (0, "bot", True)
    assert "??" not in left["view"]["hands"][0]
    assert problem(ada.post(path_of(game, "actions"), {"type": "pass"})) == (403, "not_seated")
    with ada.stream(game, only="record") as messages:
        events = types([record for kind, _, record in messages if kind])
    assert events[events.index("PlayerLeft") + 1] == "BotTookOver"
    assert ada.game(game)["status"] == "finished"


def test_each_seat_sees_its_own_hand_and_no_other(server):
    game, players = seated(server)
    for viewer in (*players, server.spectator):
        seen = viewer.game(game)
        (deal,) = (it["event"] for it in viewer.events(game) if it["event"]["type"] == "Dealt")
        assert deal["hands"] == seen["view"]["hands"]
        assert set(deal["stock"]) == {"??"}
        assert [hand.count("??") for hand in deal["hands"]] == [
            0 if seat == seen["you"] else 6 for seat in range(4)
        ]
        assert bool(seen["legal_actions"]) == (seen["you"] in seen["turn"])


@pytest.mark.parametrize("route", ["", "/events", "/replay", "/stream"])
def test_other_eyes_open_only_at_the_end(server, route):
    ada = server.register()
    game = ada.create("dragons_tail", ["me", "bot"])
    for viewer in ("1", "all"):
        assert problem(ada.get(path_of(game) + route, viewer=viewer)) == (403, "hidden")
    assert problem(ada.get(path_of(game) + route, viewer="2")) == (400, "invalid_request")
    ada.play_out(game)
    assert "??" in server.spectator.get(path_of(game) + route).text
    assert "??" not in server.spectator.get(path_of(game) + route, viewer="all").text


def test_any_version_can_be_read_in_any_order(server):
    ada = server.register()
    game = ada.play_out(ada.create(options={"max_rounds": 1}))
    frames = ada.items(path_of(game, "replay"), limit=7)
    assert [frame["record"] for frame in frames] == ada.events(game, limit=5)
    for version in (20, 3, 21, 1, game["version"], 7):
        assert ada.game(game, version=version) == frames[version - 1]["game"]
    assert problem(ada.get(path_of(game), version=game["version"] + 1)) == (404, "not_found")


def test_a_practice_seed_gives_the_same_deal_whatever_the_entropy(server):
    ada, deals = server.register(), []
    for entropy in ("one", "two"):
        game = ada.create(seats=["open", "bot", "bot", "bot"], seed="any text")
        deals.append(ada.join(game, entropy=entropy)["view"]["hands"][0])
        assert game["practice"]
    assert deals[0] == deals[1]


def test_cards_and_suits_are_read_in_any_spelling(server):
    game, players = seated(server)
    for _ in range(4):
        move(game, players)
    bidder, seen = in_turn(game, players)
    trump = seen["legal_actions"][0]["suit"]
    symbol = dict(zip("SHDC", "♠♥♦♣", strict=True))[trump]
    card = bidder.act(game, {"type": "call_trump", "suit": symbol})["legal_actions"][0]["card"]
    typed = "joker" if card == "JK" else card.lower().replace("t", "10")
    assert bidder.act(game, {"type": "play", "card": typed})["view"]["trick"][0]["card"] == card


def test_a_whole_number_may_be_written_with_a_point(server):
    game = server.register().create(turn_seconds=6e1, options={"target": 50.0}, seed="1.0")
    assert (game["turn_seconds"], repr(game["options"]["target"])) == (60, "50")


def test_games_are_listed_newest_first_and_filtered(pair):
    one, other = pair
    ada, bea = one.register(), one.register()
    won = ada.play_out(ada.create("dragons_tail", ["me", "bot"]))
    waiting = ada.create(seats=["me", "open", "open", "open", "open"])
    hidden = ada.create(seats=["me", bea.id, "open", "open"], visibility="unlisted")

    def found(client, **query):
        games = other.client(client).items("/v1/games", player=ada.id, limit=1, **query)
        return [game["id"] for game in games]

    assert found(ada) == found(bea) == [hidden["id"], waiting["id"], won["id"]]
    assert found(one.spectator) == [waiting["id"], won["id"]]
    assert found(ada, status="finished") == found(ada, ruleset="dragons_tail") == [won["id"]]
    assert found(ada, seats=5) == [waiting["id"]]
    assert found(ada, until=waiting["created_at"]) == [won["id"]]
    assert waiting["id"] in found(ada, since=waiting["created_at"])
    assert found(ada, since="9999-12-31") == []
    winner = won["seats"][won["outcome"]["winners"][0]]["player"]
    loser = ({ada.id, "bot:heuristic"} - {winner}).pop()
    assert (found(ada, winner=winner), found(ada, winner=loser)) == ([won["id"]], [])


def test_a_small_cache_changes_nothing(new_database, start_server):
    server = start_server(new_database("sqlite"), cached_games=1)
    ada = server.register()
    games = [ada.create("dragons_tail", ["me", "bot"]) for _ in range(3)]
    assert all(ada.game(game, wait=20)["turn"] == [0] for game in games)
    assert {game["id"] for game in ada.items("/v1/me/turns")} == {game["id"] for game in games}
    assert [ada.play_out(game)["status"] for game in games] == ["finished"] * 3


@pytest.mark.parametrize("prefer", ["return=minimal", 'wait=5, Return = "minimal"; x=1'])
def test_a_minimal_reply_has_only_the_version(server, prefer):
    game, players = seated(server)
    player, seen = in_turn(game, players)
    path, headers = path_of(game, "actions"), {"Prefer": prefer, "Idempotency-Key": "once"}
    for _ in ("the move", "its repeat"):
        reply = player.post(path, seen["legal_actions"][0], headers=headers)
        assert (reply.status_code, reply.content) == (204, b"")
        assert reply.headers["etag"] == f'"{game["version"] + 1}"'
        assert reply.headers["preference-applied"] == "return=minimal"
    refused = player.post(path, seen["legal_actions"][0], headers={"Prefer": prefer})
    assert problem(refused) == (409, "not_your_turn")
    with_receipt = player.post(path_of(game, "leave"), headers={"Prefer": f"{prefer}, receipt"})
    assert with_receipt.json()["receipt"].startswith("tailcut receipt")
