"""The statistics routes, held against a recount of the exports."""

import random

import pytest

from tailcut_service.readmodels.stats.tables import FACT_TABLES
from tests.client import path_of, problem
from tests.conftest import BACKENDS
from tests.servers import Server
from tests.service.past import PEOPLE, counted, store_past, uncounted
from tests.service.recount import (
    GROUPINGS,
    Recount,
    assert_same,
    holding,
    trump_ranks,
    value_of,
    with_interval,
)

ZONES = ["UTC", "Europe/Berlin", "Asia/Kathmandu", "America/St_Johns", "Pacific/Kiritimati"]
BOUNDS = ["2026-01-31", "2026-02-01", "2026-02-02", "2026-01-30T12:00:00.000Z"]


@pytest.fixture(scope="module", params=BACKENDS)
def recount(request, new_database):
    database = new_database(request.param)
    if request.param == "postgresql":
        cluster = request.getfixturevalue("cluster")
        cluster.execute(
            "CREATE DATABASE dictionary TEMPLATE template0 LOCALE_PROVIDER icu ICU_LOCALE 'en'"
        )
        database = cluster.url("dictionary")
    with Server(store_past(database)) as server:
        yield Recount(server.spectator)


def test_every_fact_rating_and_grouping(recount):
    recount.check_all()


@pytest.mark.parametrize("subject", GROUPINGS)
@pytest.mark.slow
def test_every_roll_up_agrees_with_the_facts(recount, subject):
    dice = random.Random(subject)
    for rollup in FACT_TABLES[subject].subject.rollups:
        names = [it for it in rollup.columns.split() if it != "opponent"] + ["standard"]
        for _ in range(3):
            fact, *_ = dice.sample(recount.facts[subject], 1)
            group_by = dice.sample(names, min(2, len(names))) + ["day"] * bool(rollup.grain)
            filters = {
                it: "null" if fact[it] is None else fact[it] for it in names if it not in group_by
            }
            if "opponent" in rollup.columns:
                filters["opponent"] = "p_ada"
            recount.check(subject, group_by, **filters)


@pytest.mark.parametrize("tz", ZONES)
@pytest.mark.slow
def test_days_weeks_and_months_in_a_time_zone(recount, tz):
    for subject in ("results", "snoozer"):
        for period in ("day", "week", "month"):
            for figure in recount.check(subject, [period], tz=tz, limit=4):
                assert recount.check(subject, tz=tz, **{period: figure[period]})
            recount.check(subject, ["player", period], tz=tz, limit=50)
    assert recount.check("results", ["week", "month"], tz=tz, since="2026-03-30")


def test_only_finished_public_games_for_real_count(recount):
    served = {
        fact["game"] for it in GROUPINGS for fact in recount.client.items(f"/v1/stats/{it}/facts")
    }
    assert served == {game.id for game in counted()}
    statuses = {recount.client.game({"id": game.id})["status"] for game in uncounted()}
    assert statuses == {"finished", "cancelled", "playing"}


@pytest.mark.parametrize("subject", GROUPINGS)
@pytest.mark.slow
def test_filters_groupings_and_pages_together(recount, subject):
    dice, names, found = random.Random(subject), GROUPINGS[subject].split(), 0
    for _ in range(30):
        fact = dice.choice(recount.facts[subject])
        values = {name: value_of(fact, name) for name in names}
        choices = {name: "null" if it is None else it for name, it in values.items()}
        choices |= {"since": dice.choice(BOUNDS), "until": dice.choice(BOUNDS), "bots": False}
        choices["tz"] = dice.choice(ZONES)
        if subject == "results":
            choices["opponent"] = dice.choice([*PEOPLE, "bot:random", "bot:heuristic"])
        if subject == "snoozer":
            choices |= {"bid_min": fact["bid"], "bid_max": fact["bid"]}
        filters = dict(dice.sample(list(choices.items()), dice.randint(1, 3)))
        group_by = dice.sample(names, dice.randint(0, 3))
        found += bool(recount.check(subject, group_by, limit=dice.choice([15, 100]), **filters))
        recount.check_facts(subject, limit=300, **filters)
    assert found > 12


def test_a_bot_with_several_seats_is_one_opponent(recount):
    for bot in ("bot:random", "bot:heuristic"):
        assert recount.check("results", ["player"], opponent=bot)


def test_a_time_out_is_a_bots_move(recount):
    people_only = [game for game in counted() if game.id.startswith("g_dragons_tail3")]
    without_bots = recount.client.items("/v1/stats/dragons_tail/facts", bots=False)
    assert people_only
    assert without_bots
    assert not {fact["game"] for fact in without_bots} & {game.id for game in people_only}


def test_a_players_record(recount):
    for player, name in PEOPLE.items():
        stats = recount.client.read(f"/v1/players/{player}/stats")
        assert (stats["player"], stats["name"]) == (player, name)
        assert [it["ruleset"] for it in stats["rulesets"]] == ["dragons_tail", "snoozer"]
        for record in stats["rulesets"]:
            ruleset = record.pop("ruleset")
            assert_same(record.pop("history"), recount.history[ruleset, player], player)
            assert_same([record], [recount.record(ruleset, player)], player)


def test_a_bots_rating_is_fixed(recount):
    for record in recount.client.read("/v1/players/bot:random/stats")["rulesets"]:
        seats = recount.matching("results", player="bot:random", ruleset=record["ruleset"])
        assert record["games"] == len(seats)
        assert (record["provisional"], record["history"]) == (False, [])
        assert record["mu"] == {"snoozer": -8, "dragons_tail": 11.5}[record["ruleset"]]


def test_the_leaderboard_can_leave_out_provisional_ratings(recount):
    everybody = recount.leaderboard("dragons_tail")
    settled = [line["player"] for line in everybody if not line["provisional"]]
    assert 0 < len(settled) < len(everybody)
    served = recount.client.items("/v1/leaderboard", ruleset="dragons_tail", provisional=False)
    assert [line["player"] for line in served] == settled


@pytest.mark.parametrize("bound", BOUNDS)
@pytest.mark.slow
def test_games_and_the_feed_by_when_they_ended(recount, bound):
    def ids(path, **query):
        return [it["id"] for it in recount.client.items(path, limit=7, **query)]

    ended = [it for it in recount.client.items("/v1/games") if it["ended_at"]]
    later = [it["id"] for it in ended if it["ended_at"] >= bound]
    assert ids("/v1/games", ended_since=bound) == later
    assert ids("/v1/games", ended_until=bound) == [
        it["id"] for it in ended if it["id"] not in later
    ]
    snoozer, feed = set(ids("/v1/games", ruleset="snoozer")), ids("/v1/exports")
    assert ids("/v1/exports", since=bound) == [it for it in feed if it in later]
    assert ids("/v1/exports", ruleset="snoozer") == [it for it in feed if it in snoozer]
    both = ids("/v1/exports", since=bound, ruleset="snoozer")
    assert both == [it for it in feed if it in later and it in snoozer] != []
    assert (
        ids("/v1/exports", since="2099-01-01") == ids("/v1/games", ended_since="2099-01-01") == []
    )


def test_the_hand_explorer(recount):
    deals = [it["event"] for export in recount.exports for it in export["records"]]
    hands = [
        hand
        for it in deals
        if it["type"] == "Dealt" and "JK" not in it["stock"]
        for hand in it["hands"]
    ]
    hands = [hand for hand in hands if 6 <= len(hand) == len(set(hand))][::9]
    found = 0
    for hand in hands:
        reply = recount.client.read("/v1/stats/snoozer/hands", cards=" , ".join(hand).lower())
        assert (reply["cards"], reply["full_deal"]) == (hand, len(hand) > 6)
        assert [it["trump"] for it in reply["suits"]] == [*"SHDC"]
        for suit in reply["suits"]:
            alike = {
                "holding": holding(trump_ranks(hand, suit["trump"])),
                "full_deal": len(hand) > 6,
            }
            taken = [it["points_won"] for it in recount.matching("snoozer", **alike)]
            assert (suit["holding"], suit["hands"]) == (alike["holding"], len(taken))
            assert [it["points"] for it in suit["points"] for _ in range(it["hands"])] == sorted(
                taken
            )
            safety = [
                {"bid": bid}
                | with_interval(sum(it >= bid for it in taken), len(taken), "made", "made_rate")
                for bid in range(1, 37 if taken else 0)
            ]
            assert_same(suit["bids"], safety, hand)
            found += len(taken)
    assert found > 50


def test_no_facts_is_an_empty_list(recount):
    for subject in GROUPINGS:
        for path in (f"/v1/stats/{subject}", f"/v1/stats/{subject}/facts"):
            assert recount.client.read(path, until="2001-01-01") == {"items": [], "next": None}
            only_header = recount.client.get(path, until="2001-01-01", format="csv").text
            assert len(only_header.splitlines()) == 1


def test_spellings(recount):
    read = recount.client.read
    assert read("/v1/stats/snoozer", trump="♥") == read("/v1/stats/snoozer", trump="H")
    assert read("/v1/stats/snoozer", lead="10") == read("/v1/stats/snoozer", lead="t")
    assert read("/v1/stats/snoozer", holding="jk a 2") == read(
        "/v1/stats/snoozer", holding="A-JK-x"
    )
    assert read("/v1/stats/results?group_by=day&tz=etc/gmt+5") == read(
        "/v1/stats/results", group_by="day", tz="America/Panama"
    )
    noon = read("/v1/stats/results", since="2026-01-31T12:00:00Z")
    assert read("/v1/stats/results", since="2026-01-31T13:00:00+01:00") == noon


@pytest.mark.parametrize(
    ("query", "hint"),
    [
        ("stats/results?group_by=bid", "ruleset, seats, player, role, partner"),
        ("stats/snoozer?group_by=bid,trump,seats,day", "up to 3"),
        ("stats/snoozer/facts?group_by=bid", "bid_min"),
        ("stats/snoozer?opponent=p_ada", "bid_min"),
        ("stats/snoozer?since=yesterday", "2026-12-25"),
        ("stats/snoozer?day=2026-02-30", "2026-12-25"),
        ("stats/snoozer?day=20260201", "2026-12-25"),
        ("stats/snoozer?month=2026-13", "2026-12"),
        ("stats/snoozer?trump=stars", "suit"),
        ("stats/snoozer?bid=37", "1 to 36"),
        ("stats/results?ruleset=chess", "snoozer, dragons_tail"),
        ("stats/results?format=xml", "csv, json"),
        ("stats/results?group_by=seats&cursor=WyJhIl0", "cursor"),
        ("stats/dragons_tail?reason=target", "head_slain"),
        ("stats/snoozer?week=2026-W54", "2026-W52"),
        ("stats/snoozer?tz=Mars/Olympus", "Europe/Berlin"),
        ("stats/snoozer?tz=../../etc/passwd", "Europe/Berlin"),
        ("stats/snoozer?lead=AH", "rank"),
        ("stats/snoozer?holding=A-Z", "rank"),
        ("stats/snoozer/hands", "cards"),
        ("stats/snoozer/hands?cards=AH,KH", "6 cards"),
        ("stats/snoozer/hands?cards=AH,KH,9H,JK,4S,1C", "'1C' is not a card"),
        ("stats/snoozer/hands?cards=AH,KH,9H,JK,4S,ah", "only one AH"),
        ("games?ended_since=May", "2026-12-25"),
        ("exports?ruleset=chess", "snoozer, dragons_tail"),
        ("leaderboard", "ruleset"),
        ("leaderboard?ruleset=chess", "snoozer, dragons_tail"),
        ("leaderboard?ruleset=snoozer&cursor=MQ", "cursor"),
    ],
)
def test_a_bad_question_is_told_what_is_allowed(server, query, hint):
    response = server.spectator.get(f"/v1/{query}")
    assert problem(response) == (400, "invalid_request")
    assert hint in response.json()["detail"]


def test_a_newcomer_has_no_record_and_a_stranger_is_not_found(server):
    ada = server.register()
    assert ada.read(f"/v1/players/{ada.id}/stats")["rulesets"] == []
    assert problem(ada.get("/v1/players/p_nobody/stats")) == (404, "not_found")


def test_a_game_counts_as_soon_as_it_ends_and_names_stay_current(pair):
    ada = pair[0].register()
    while not any(it["rated_games"] for it in ada.read("/v1/players/me/stats")["rulesets"]):
        game = ada.create("dragons_tail", ["me", "bot", "bot"])
        ada.ok("POST", path_of(game, "leave"))  # It then counts if it is lost.
        while not ada.game(game, wait=20)["outcome"]:
            pass
    other = pair[1].spectator

    def names():
        fact, *_ = other.items("/v1/stats/results/facts", player=ada.id)
        lines = other.items("/v1/leaderboard", ruleset="dragons_tail")
        return fact["name"], [line["name"] for line in lines if line["player"] == ada.id]

    assert names() == ("Ada", ["Ada"])
    ada.ok("PATCH", "/v1/me", json={"bot": True})
    for bot in (True, False):
        lines = other.items("/v1/leaderboard", ruleset="dragons_tail", bot=bot)
        assert [line["bot"] for line in lines if line["player"] == ada.id] == [True] * bot
    ada.ok("PATCH", "/v1/me", json={"name": "Lovelace"})
    assert names() == ("Lovelace", ["Lovelace"])
    ada.request("DELETE", "/v1/me")
    assert names() == (None, [])
