"""A replay shows what was seen live, and in play no route shows more than a viewer's events."""

import json
import random
import re
from itertools import product

import pytest

from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft
from tailcut_service.runtime.clock import now
from tests.client import path_of
from tests.projections.games import played
from tests.service.archives import run, store_games
from tests.service.contests import Club

# A signature is in base64, where two characters between + and / may spell a card by chance.
CARD = re.compile(r"(?<![\w+/])(?:[AKQJT2-9][SHDC]|JK)(?![\w+/=])")


@pytest.mark.parametrize(
    ("ruleset", "seats", "options"),
    [("snoozer", 4, {"max_rounds": 1, "full_deal": True}), ("dragons_tail", 3, {"max_turns": 24})],
)
def test_replay_shows_each_viewer_what_it_saw_live(server, ruleset, seats, options):
    players = [server.register(f"Player {seat}") for seat in range(seats)]
    game = players[0].create(ruleset, ["open"] * seats, options=options, seed="live")
    present = {"spectator": server.spectator}
    games, records = ({viewer: [] for viewer in (*range(seats), *present)} for _ in range(2))

    def everybody_looks():
        for viewer, client in present.items():
            games[viewer].append(client.game(game))
            records[viewer] += client.events(game, after=len(records[viewer]))

    for seat, player in enumerate(players):
        present[seat] = player
        player.join(game)
        everybody_looks()
    dice = random.Random(1)
    while turn := games["spectator"][-1]["turn"]:
        seat = dice.choice(turn)
        players[seat].act(game, dice.choice(games[seat][-1]["legal_actions"]))
        everybody_looks()

    stranger = server.register()
    for viewer, seen in games.items():
        frames = stranger.items(path_of(game, "replay"), viewer=viewer, limit=17)
        assert len(seen) > 15
        assert [frame["record"] for frame in frames] == records[viewer]
        assert [frames[live["version"] - 1]["game"] for live in seen] == seen
        for live in dice.sample(seen, 8):
            assert stranger.game(game, viewer=viewer, version=live["version"]) == live


def game_in_play(server, ruleset, options, wanted):
    """One deck and one deal, so that a card's name alone is a secret, played up to some events."""
    players = [server.register() for _ in range(4)]
    draft = Draft.new_game(
        f"g_{ruleset}",
        RULESETS.find(ruleset),
        ["open"] * 4,
        creator=players[0].id,
        seed=practice_seed("in play"),
        now=now(),
        options=options,
    )
    for player in players:
        draft.append(seating.join(draft.table, player.id, None, ""))
    liking = [
        "Reshuffle",
        "Pass",
        "Give",
        "PlaceBid",
        "CallTrump",
        "Discard",
        "Play",
        "Cut",
        "Grow",
    ]
    while not wanted <= {type(record.event).__name__ for record in draft.records}:
        table, seat = draft.table, draft.table.turn[0]
        legal = table.ruleset.legal(table.state, seat)
        action = min(legal, key=lambda action: liking.index(type(action).__name__))
        draft.append(play.act(table, seat, action, draft.seed))
    store_games(server.database, played(draft))
    return draft, players


def requests_about(draft, club, document, *, versions):
    """Every GET route, with every viewer and version where it takes them."""
    table = draft.table
    known = {"name": "Ada", "ruleset": table.ruleset.name, "version": 8}
    known["request"] = "client_id=App&redirect_uri=https://bot.example/"
    known["prefix"] = "https://cards.example/"
    subjects = {
        "players": table.setup.creator,
        "rulesets": table.ruleset.name,
        "tournaments": club.id,
    }
    choices = {
        "viewer": ["spectator", "all", *range(table.setup.seats)],
        "version": range(1, table.version + 1) if versions else [],
        "format": ["csv"],
    }
    for route, operations in document["paths"].items():
        if "get" not in operations:
            continue
        takes = [it for it in operations["get"].get("parameters", ()) if it["in"] == "query"]
        if route.endswith("/hands"):  # It repeats the cards that it is given.
            continue
        required = {it["name"]: known[it["name"]] for it in takes if it.get("required")}
        varied = [it["name"] for it in takes if it["name"] in choices]
        subject = subjects.get(route.removeprefix("/v1/").partition("/")[0], table.id)
        for values in product(*([None, *choices[name]] for name in varied)):
            query = {name: it for name, it in zip(varied, values, strict=True) if it is not None}
            yield (
                route,
                re.sub("{.*?}", subject, route.replace("{tile}", "entries/000.p/1")),
                required | query,
            )


def fetch(client, route, path, query):
    """The status, and all that the reply says. A stream is read until it has caught up."""
    if route == "/v1/me/stream" and client.token:
        with client.notices() as messages:
            return 200, json.dumps([next(messages) for _ in client.items("/v1/me/notices")])
    if route == "/v1/players":
        query = {"prefix": "S"}
    if not route.endswith("/stream") or client.get(path.removesuffix("/stream"), **query).is_error:
        response = client.get(path, **query)
        return response.status_code, f"{dict(response.headers)} {response.text}"
    said = []
    with client.stream({"id": path.split("/")[3]}, **query) as messages:
        for kind, _, data in messages:
            said.append(data)
            if kind == "game":
                break
    return 200, json.dumps(said)


def sweep(client, draft, club, document, records, *, versions):
    """The routes that answered, and those that showed more than these records do."""
    answered, leaks = set(), set()
    for route, path, query in requests_about(draft, club, document, versions=versions):
        status, said = fetch(client, route, path, query)
        assert status < 500
        answered.update([route] * (status == 200))
        known = set(CARD.findall(json.dumps(records[: query.get("version")])))
        if set(CARD.findall(said)) - known or draft.seed.hex() in said:
            leaks.add(route)
    return answered, leaks


def test_in_play_no_route_shows_more_than_the_viewers_own_events(new_database, start_server):
    server = start_server(new_database("sqlite"))
    document = server.spectator.read("/openapi.json")
    routes = {route for route, operations in document["paths"].items() if "get" in operations}
    routes.remove("/v1/stats/snoozer/hands")
    refused = ("export", "audit", "analysis", "decisions", "rematch", "hint")
    for_later = {f"/v1/games/{{id}}/{it}" for it in refused}
    tables = [
        game_in_play(server, "snoozer", {"full_deal": True}, {"TrickWon"}),
        game_in_play(server, "dragons_tail", {}, {"CardGiven", "PileReshuffled"}),
    ]
    club = Club([server], 4, turn_seconds=3_600)
    (fixture,) = club.do("start")["rounds"][0]["games"]
    for entrant in club.entrants:
        entrant.join(fixture)
    for draft, players in tables:
        game = {"id": draft.table.id}
        for client in (*players, server.register("Stranger"), server.spectator):
            records = client.events(game)
            assert len(set(CARD.findall(json.dumps(records)))) < 30
            versions = client in (players[1], server.spectator)
            answered, leaks = sweep(client, draft, club, document, records, versions=versions)
            assert leaks == set()
            assert not client.token or answered == routes - for_later
        assert draft.seed.hex() not in server.output() + server.spectator.get("/metrics").text

    # The same sweep does see the secrets once they are out.
    assert run("abort", game["id"], "--database", server.database).exit_code == 0
    _, leaks = sweep(server.spectator, draft, club, document, records, versions=False)
    about_the_game = {
        f"/v1/games/{{id}}{it}" for it in ("", "/events", "/replay", "/stream", "/export")
    }
    assert leaks >= {*about_the_game, "/v1/exports"}
