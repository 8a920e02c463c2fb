"""Tournaments that are set up and played through the API, and recounted as a stranger would."""

from collections import Counter, defaultdict
from datetime import datetime

import msgspec

from tailcut_domain.registry import RULESETS
from tailcut_projections.tournaments.history import TournamentTerms
from tailcut_service.tournaments.aggregate import STREAM_PREFIX, Contest
from tailcut_service.tournaments.rules import Act
from tests.client import path_of

NOW = "2026-12-25T10:00:00.000Z"
SHORT = {"ruleset": "snoozer", "seats": 4, "options": {"max_rounds": 1}}
DUEL = {"ruleset": "dragons_tail", "seats": 2, "options": {"max_turns": 4}}
_MOVES = "Bid Passed TrumpCalled Discarded CardPlayed"


def hosting(entrants, rounds=1, partners="rotate", tournament="tn_1"):
    """The host's act on an open tournament that is stored nowhere."""
    terms = TournamentTerms("snoozer", 1, {}, 4, rounds, 60, 60, "public", partners, "host", None)
    contest = Contest._create(
        Contest.Created,
        id=STREAM_PREFIX + tournament,
        timestamp=datetime.fromisoformat(NOW),
        by="host",
        key=None,
        request=None,
        name="Cup",
        secret_seed="00" * 32,
        terms=msgspec.to_builtins(terms),
    )
    act = Act(contest, terms.draw(contest.seed, RULESETS), NOW, "host")
    for number in range(entrants):
        act.enter(f"p{number}", None, standby=False, is_blocked=False)
    return act


class Club:
    """A tournament with its host and its entrants, who are dealt out among the servers."""

    def __init__(self, servers, entrants, **terms):
        self.servers = servers
        self.host = servers[0].register("Host")
        self.players = {}
        new = {"name": "League night", "rounds": 2} | SHORT | terms
        self.id = self.host.ok("POST", "/v1/tournaments", json=new)["id"]
        self.path = f"/v1/tournaments/{self.id}"
        self.entrants = [self.enter() for _ in range(entrants)]

    def enter(self, **body):
        number = len(self.players)
        player = self.servers[number % len(self.servers)].register(f"Player {number}")
        player.ok("POST", f"{self.path}/join", json=body)
        self.players[player.id] = player
        return player

    def read(self):
        return self.host.read(self.path)

    def ask(self, verb, by=None, **body):
        return (by or self.host).post(f"{self.path}/{verb}", body)

    def do(self, verb, by=None, **body):
        return (by or self.host).ok("POST", f"{self.path}/{verb}", json=body)

    def games(self, number=-1):
        return self.read()["rounds"][number]["games"]

    def standings(self):
        return {line["player"]: line for line in self.host.items(f"{self.path}/standings", limit=5)}

    def events(self):
        return self.host.items(f"{self.path}/events", limit=20)

    def play(self, game, absent=()):
        """All but the absent check in, and make their first legal moves to the game's end."""
        here = [self.players[it] for it in game["players"] if it and it not in absent]
        for player in here:
            if player.game(game)["you"] is None:
                player.join(game)
        if self.host.game(game)["status"] == "waiting":
            self.do("start-table", game=game["id"])
        return self.finish(game)

    def finish(self, game):
        seen = self.host.game(game)
        while not seen["outcome"]:
            seat = seen["seats"][seen["turn"][0]]
            if seat["control"] == "bot":
                seen = self.servers[0].spectator.game(game, wait=0.05)
                continue
            mover = self.players[seat["player"]]
            seen = mover.act(game, mover.game(game)["legal_actions"][0])
        return seen

    def play_round(self, absent=()):
        for game in self.games():
            if game["status"] == "waiting":
                self.play(game, absent)

    def assert_recounts(self):
        """The standings are those that the events' pairings and the games' exports give."""
        expected = recount(self.servers[-1].spectator, self.events())
        lines = self.standings()
        assert lines.keys() == expected.keys()
        assert {it: {name: lines[it][name] for name in expected[it]} for it in lines} == expected
        assert [it["rank"] for it in lines.values()] == sorted(it["rank"] for it in lines.values())


def recount(client, events):
    """Standings of Snoozer by docs/tournaments.md, with no code of ours and no stored result."""
    guests, scored, byes, ranked, out = {}, {}, Counter(), set(), set()
    for event in events:
        match event["type"]:
            case "Started":
                ranked, out = {player for entry in event["entries"] for player in entry}, set()
            case "RoundPaired":
                guests |= dict(zip(event["games"], event["tables"], strict=True))
                byes.update(event["byes"])
            case "Withdrawn" | "Removed":
                out.add(event["player"])
            case "Substituted":
                ranked.add(event["substitute"])
                out.add(event["player"])
                for game in guests.keys() - scored.keys():
                    swap = {event["player"]: event["substitute"]}
                    guests[game] = [swap.get(it, it) for it in guests[game]]
            case "GameScored":
                scored[event["game"]] = client.read(path_of({"id": event["game"]}, "export"))
            case "GameVoided":
                scored[event["game"]] = None
                guests[event["replay"]] = [it not in out and it for it in guests[event["game"]]]
    sums, met = defaultdict(Counter), defaultdict(list)
    for game, export in scored.items():
        if export and not export.get("voided"):
            _count([it["event"] for it in export["records"]], guests[game], sums, met)
    for player in ranked:
        own = sums[player]
        own["byes"] = byes[player] if own["games"] or not own["absences"] else 0
        own["score"] = own["wins"] + own["byes"] / 2
    merit = {
        it: (
            sums[it]["score"],
            sums[it]["games"] + sums[it]["byes"],
            sums[it]["points_for"] - sums[it]["points_against"],
            sum(sums[other]["score"] for other in met[it]),
        )
        for it in ranked
    }
    columns = ("games", "wins", "byes", "absences", "points_for", "points_against")
    merits = ("score", "attended", "point_difference", "opponents_score")
    return {
        it: {name: sums[it][name] for name in columns}
        | dict(zip(merits, merit[it], strict=True))
        | {"rank": 1 + sum(other > merit[it] for other in merit.values())}
        for it in ranked
    }


def _count(events, guests, sums, met):
    if events[-1]["reason"] in ("cancelled", "aborted"):
        return
    players, moves, own, by_bot, late = list(guests), Counter(), Counter(), set(), None
    for event in events:
        kind, seat = event["type"], event.get("seat")
        if kind in ("PlayerJoined", "PlayerTookOver") and not event["player"].startswith("bot:"):
            players[seat] = event["player"]
            by_bot.discard(seat)
        elif kind in ("PlayerJoined", "BotTookOver"):
            by_bot.add(seat)
        elif kind == "PlayerReturned":
            by_bot.discard(seat)
        elif kind == "TurnTimedOut":
            late = seat
        elif kind in _MOVES.split():
            moves[seat] += 1
            own[seat] += seat not in by_bot and seat != late
            late = None
    totals = [it["totals"] for it in events if it["type"] == "RoundScored"][-1]
    side = [seat % 2 if events[0]["options"]["teams"] else seat for seat in range(len(players))]
    for seat, player in enumerate(players):
        if player and own[seat] / moves[seat] < 0.8:
            sums[player]["absences"] += 1
        elif player:
            against = max(it for number, it in enumerate(totals) if number != side[seat])
            sums[player].update(games=1, wins=int(seat in events[-1]["winners"]))
            sums[player].update(points_for=totals[side[seat]], points_against=against)
            met[player] += [it for at, it in enumerate(players) if it and side[at] != side[seat]]
