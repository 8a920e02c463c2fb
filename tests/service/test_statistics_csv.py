"""Statistics, game lists and the leaderboard as CSV."""

import csv
import io
import json
import re
from urllib.parse import quote

import httpx
import pytest

from tailcut_service.readmodels.generations import current_generations
from tailcut_service.readmodels.stats.tables import FACT_TABLES
from tailcut_service.store.store import Store
from tests.conftest import BACKENDS
from tests.servers import Server
from tests.service.archives import store_games
from tests.service.past import PEOPLE, ordinary, store_past
from tests.service.recount import (
    GROUPINGS,
    Recount,
    assert_same,
)


@pytest.fixture(scope="module", params=BACKENDS)
def client(request, new_database):
    with Server(store_past(new_database(request.param))) as server:
        yield server.spectator


def table(client, path, **query):
    response = client.get(path, format="csv", **query)
    assert response.headers["content-type"] == "text/csv; charset=utf-8"
    return list(csv.DictReader(io.StringIO(response.text)))


@pytest.mark.parametrize("path", [*GROUPINGS, *(f"{subject}/facts" for subject in GROUPINGS)])
@pytest.mark.slow
def test_csv_is_the_whole_table(client, path):
    query = {} if "/" in path else {"group_by": "day,seats"}
    items = client.items(f"/v1/stats/{path}", **query)
    rows = table(client, f"/v1/stats/{path}", limit=1, **query)
    assert len(rows) == len(items) > 1
    for row, item in zip(rows, items, strict=True):
        assert row.keys() == item.keys()
        for column in row.keys() - {"name", "partner_name"}:
            value = item[column]
            spelled = str(value).lower() if isinstance(value, bool) else str(value)
            assert row[column] == ("" if value is None else spelled)


def test_the_columns_of_the_first_release_keep_their_places(client):
    for subject, columns in {
        "results": "ruleset,seats,seat,side,player,name,role,won",
        "snoozer": "round,version,seats,teams,full_deal,player,name,position,bid,trump,made,"
        "points_won",
        "dragons_tail": "seats,dragons,decks,jokers,ace_high,reason,dragons_won,turns,cuts,cheats",
    }.items():
        text = client.get(f"/v1/stats/{subject}/facts", format="csv").text
        assert text.startswith(f"game,ended_at,bots,{columns},")


def test_game_lists_and_the_leaderboard_as_csv_with_or_without_a_mark(client):
    games = client.items("/v1/games")
    for row, game in zip(table(client, "/v1/games", limit=1), games, strict=True):
        assert (row["id"], row["ended_at"]) == (game["id"], game["ended_at"] or "")
        assert json.loads(row["players"]) == [seat["player"] for seat in game["seats"]]
        assert json.loads(row["options"]) == game["options"]
    board = {"ruleset": "dragons_tail"}
    assert [
        (it["player"], float(it["rating"])) for it in table(client, "/v1/leaderboard", **board)
    ] == [(it["player"], it["rating"]) for it in client.items("/v1/leaderboard", **board)]
    for path in ("games", "leaderboard", "stats/results"):
        plain, marked = (
            client.get(f"/v1/{path}", format="csv", bom=it, **board).content for it in (False, True)
        )
        assert marked == b"\xef\xbb\xbf" + plain


def test_each_file_is_named_for_its_rows(client):
    def name(address):
        saving = client.get(f"/v1/{address}&format=csv").headers["content-disposition"]
        return re.fullmatch(r'attachment; filename="([\w-]{1,110})\.csv"', saving, re.ASCII)[1]

    assert name("stats/snoozer?bom=true&limit=5") == "snoozer"
    assert name("stats/snoozer?group_by=lead,bid&teams=true") == "snoozer-by-lead-bid-teams-true"
    assert name("stats/snoozer/facts?bid=7") == "snoozer-facts-bid-7"
    assert name("leaderboard?ruleset=dragons_tail") == "leaderboard-ruleset-dragons_tail"
    assert name("games?status=finished") == "games-status-finished"
    tags = ["Zoë", "Zoe", "Zoë!", "鍵", "錠", '"; filename="x.exe', "../.."]
    assert len({name(f"games?tag={quote(tag)}") for tag in tags}) == len(tags)


def test_a_name_is_never_a_formula(client):
    rows = table(client, "/v1/stats/results", group_by="player")
    names = {row["player"]: row["name"] for row in rows}
    assert {player: names[player] for player in PEOPLE} == PEOPLE | {
        "p_dee": "",
        "p_Zed": "'=1+1",
        "P_b": "' @risk",
        "p_a_": "'-1;'=2",
    }


def test_long_histories_and_tables_are_not_cut_short(new_database, start_server):
    server = start_server(store_past(new_database("sqlite")))
    seats, short = ["p_ada", *["bot"] * 9], {"max_turns": 1}
    store_games(
        server.database,
        *(ordinary(n, "dragons_tail", seats, options=short) for n in range(200, 310)),
    )
    recount = Recount(server.spectator)
    rows = table(server.spectator, "/v1/stats/results/facts")
    assert len(rows) > 1000
    assert [(row["game"], int(row["seat"])) for row in rows] == [
        (fact["game"], fact["seat"]) for fact in reversed(recount.facts["results"])
    ]
    record = server.spectator.read("/v1/players/p_ada/stats")["rulesets"][0]
    assert_same(record["history"], recount.history["dragons_tail", "p_ada"][-100:], "recent")

    with Store(server.database) as store, store.database.transaction() as sql:
        (generation,) = current_generations(store.database, FACT_TABLES["results"].model)
        sql.run(
            f"UPDATE {generation.table('games')} SET game = CAST(x'ff' AS TEXT) WHERE seats = 2"
        )
    with pytest.raises(httpx.RemoteProtocolError):  # Only the last page is damaged.
        server.spectator.get("/v1/stats/results/facts", format="csv")
