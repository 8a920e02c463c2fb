"""Time-outs, takeovers and bots, with no request to prompt them."""

import time
from datetime import UTC, datetime

from tailcut_domain.registry import RULESETS
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_service.clock import now
from tailcut_service.store import rows
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.programs import eventually
from tests.service.tables import at_once, in_turn, seated, types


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
                turn_seconds=2,
            )
            store.log.append([rows.encode(name, draft.records, draft.seed)])
    return [{"id": name} for name in tables]


def test_two_missed_turns_hand_the_seat_to_a_bot_until_its_player_returns(pair):
    one, other = pair
    game, (ada, bea) = seated(one, "dragons_tail", 2, turn_seconds=2)
    with other.spectator.stream(game, only="record") as messages:
        records = []
        while "BotTookOver" not in types(records):
            kind, _, record = next(messages)
            records += [record] if kind else []
            if bea.game(game)["legal_actions"]:
                bea.post(path_of(game, "actions"), bea.game(game)["legal_actions"][-1])
    clocked = [
        it["event"] for it in records if it["event"]["type"] in ("TurnTimedOut", "BotTookOver")
    ]
    assert clocked == [{"type": "TurnTimedOut", "seat": 0}] * 2 + [
        {"type": "BotTookOver", "seat": 0}
    ]
    assert problem(ada.post(path_of(game, "actions"), {"type": "pass"})) == (409, "not_your_turn")
    assert ada.items("/v1/me/turns") == []
    assert ada.join(game)["seats"][0]["control"] == "player"
    assert "PlayerReturned" in types(ada.events(game))


def test_a_move_that_races_its_deadline_has_one_outcome(pair):
    def race(offset):
        game, players = seated(pair[0], turn_seconds=1)
        player, seen = in_turn(game, players)
        left = (datetime.fromisoformat(seen["deadline"]) - datetime.now(UTC)).total_seconds()
        time.sleep(max(0, left + offset))
        response = (
            pair[1]
            .client(player)
            .post(
                path_of(game, "actions"),
                seen["legal_actions"][0],
                headers={"If-Match": str(seen["version"])},
            )
        )
        following = player.events(game, after=seen["version"])[0]["event"]
        assert following["seat"] == seen["you"]
        return response.status_code, following["type"] == "TurnTimedOut"

    offsets = (-0.5, -0.01, -0.004, -0.002, 0, 0.002, 0.004, 0.5)
    outcomes = at_once(*(lambda offset=offset: race(offset) for offset in offsets))
    assert set(outcomes) <= {(200, False), (412, True)}


def test_clocks_and_bots_resume_after_a_restart(database, start_server):
    lobby, overdue, bots = left_behind(
        database, age=90_000, lobby=["me", "open"], overdue=["me", "bot"], bots=["bot"] * 4
    )
    launched = now()
    spectator = start_server(database).spectator

    def ended():  # The list, since reading a game would itself load it.
        return {
            game["id"]: game["status"] for game in spectator.items("/v1/games") if game["outcome"]
        }

    eventually(lambda: len(ended()) == 3)
    assert ended() == {lobby["id"]: "cancelled", overdue["id"]: "finished", bots["id"]: "finished"}
    records = spectator.events(overdue)
    assert records[types(records).index("TurnTimedOut")]["at"] >= later(launched, 2)
    assert all(spectator.read(path_of(it, "audit"))["valid"] for it in (lobby, overdue, bots))


def test_tables_of_bots_do_not_stall_a_persons_game(new_database, start_server):
    server = start_server(new_database("sqlite"))
    ada = server.register()
    endless = {"target": 500, "max_rounds": 200, "full_deal": True}
    crowd = at_once(*[lambda: ada.create(seats=["bot:random"] * 4, options=endless)] * 40)
    assert ada.play_out(ada.create(options={"max_rounds": 1}))["status"] == "finished"
    assert "playing" in {ada.game(game)["status"] for game in crowd}


def test_a_game_that_cannot_be_read_stops_no_other(new_database, start_server):
    database = new_database("sqlite")
    _, healthy = left_behind(database, age=0, first=["me", "open"], second=["bot"] * 2)
    with Store(database) as store, store.database.transaction() as sql:
        poker = "CAST(replace(state, 'dragons_tail', 'poker') AS BLOB)"
        sql.run(f"UPDATE stored_events SET state = {poker} WHERE originator_id = 'first'")
    start_server(database)
    with Store(database) as store:
        eventually(lambda: store.log.game(healthy["id"]).folded().ended)
