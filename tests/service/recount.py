"""Every figure, worked out again from /v1/exports as a stranger would: with no code of ours."""

from collections import defaultdict
from itertools import combinations
from statistics import NormalDist

import pytest

from tests.service.rerating import AUTOMATIC, rate

GROUPINGS = {
    "results": "ruleset seats player role day month creator tag",
    "snoozer": "bid trump position seats teams full_deal player day month",
    "dragons_tail": "seats dragons decks jokers ace_high reason day month",
}


class Recount:
    def __init__(self, client):
        self.client = client
        self.names = {}
        self.facts = {subject: [] for subject in GROUPINGS}
        self.history = defaultdict(list)
        for export in client.items("/v1/exports"):
            self.names |= export["players"]
            setup, end = export["records"][0]["event"], export["records"][-1]["event"]
            if not setup["practice"] and end["reason"] not in ("cancelled", "aborted"):
                self._count(export, setup, end)

    def _count(self, export, setup, end):
        events = [record["event"] for record in export["records"]]
        players, absent, bots = _seating(events)
        at, options, seats = export["records"][-1]["at"], setup["options"], setup["seats"]
        game = {"game": export["id"], "ended_at": at, "bots": bots, "seats": seats}
        sides = [seat % 2 if options.get("teams") else seat for seat in range(seats)]
        roles = [None] * seats
        if setup["ruleset"] == "snoozer":
            self.facts["snoozer"] += [game | it for it in self._rounds(export, players, sides)]
        if setup["ruleset"] == "dragons_tail":
            (drawn,) = _of_type(events, "RolesDrawn")
            sides = [int(seat not in drawn["dragons"]) for seat in range(seats)]
            roles = [("dragon", "peasant")[side] for side in sides]
            self.facts["dragons_tail"].append(game | _dragons_tail_fact(events, options))
        results = [
            game
            | {"ruleset": setup["ruleset"], "seat": seat, "side": sides[seat], "role": roles[seat]}
            | {"player": player, "name": self.names[player], "won": seat in end["winners"]}
            | {"creator": setup["creator"], "tag": export.get("tag")}
            for seat, player in enumerate(players)
        ]
        self.facts["results"] += results
        rate(self.history, results, events, absent)

    def _rounds(self, export, players, sides):
        last, options = {}, export["records"][0]["event"]["options"]
        for record in export["records"]:
            event = last[record["event"]["type"]] = record["event"]
            if event["type"] == "RoundScored":
                bidder, won = event["bidder"], event["won"][sides[event["bidder"]]]
                yield {
                    "round": event["round"],
                    "version": record["version"],
                    "teams": options["teams"],
                    "full_deal": options["full_deal"],
                    "player": players[bidder],
                    "name": self.names[players[bidder]],
                    "position": (bidder - last["RoundStarted"]["dealer"]) % len(players),
                    "bid": last["Bid"]["points"],
                    "trump": last["TrumpCalled"]["suit"],
                    "made": won >= last["Bid"]["points"],
                    "points_won": won,
                }

    def matching(self, subject, **filters):
        return [
            fact
            for fact in self.facts[subject]
            if all(self._passes(fact, name, wanted) for name, wanted in filters.items())
        ]

    def _passes(self, fact, name, wanted):
        if name == "opponent":
            rivals = self.matching("results", game=fact["game"], player=wanted)
            return any(rival["side"] != fact["side"] for rival in rivals)
        if name in ("since", "until"):
            return (fact["ended_at"] >= wanted) == (name == "since")
        if name in ("bid_min", "bid_max"):
            return fact["bid"] >= wanted if name == "bid_min" else fact["bid"] <= wanted
        if name == "bots":
            return wanted or not fact["bots"]
        return value_of(fact, name) == (None if wanted == "null" else wanted)

    def figures(self, subject, group_by=(), **filters):
        groups = defaultdict(list)
        for fact in self.matching(subject, **filters):
            groups[tuple(value_of(fact, name) for name in group_by)].append(fact)
        return [
            dict(zip(group_by, key, strict=True))
            | ({"name": groups[key][0]["name"]} if "player" in group_by else {})
            | _measures(subject, groups[key])
            for key in sorted(groups, key=lambda key: ["" if it is None else it for it in key])
        ]

    def check(self, subject, group_by=(), *, limit=1000, **filters):
        query = filters | {"group_by": ",".join(group_by), "limit": limit}
        served = self.client.items(f"/v1/stats/{subject}", **query)
        assert_same(served, self.figures(subject, group_by, **filters), (subject, query))
        return served

    def check_facts(self, subject, *, limit=1000, **filters):
        served = self.client.items(f"/v1/stats/{subject}/facts", limit=limit, **filters)
        assert_same(served, self.matching(subject, **filters)[::-1], (subject, filters))

    def check_ratings(self):
        for (ruleset, player), past in self.history.items():
            served = self.client.items(f"/v1/players/{player}/ratings", ruleset=ruleset, limit=7)
            assert_same(served, past, (ruleset, player))
        for ruleset in {ruleset for ruleset, _ in self.history}:
            served = self.client.items("/v1/leaderboard", ruleset=ruleset, limit=2)
            assert_same(served, self.leaderboard(ruleset), ruleset)

    def record(self, ruleset, player):
        (figure,), past = (
            self.figures("results", ruleset=ruleset, player=player),
            self.history[ruleset, player],
        )
        skill = {name: past[-1][name] for name in ("rating", "mu", "sigma")}
        rated = sum(game["rated"] for game in past)
        return figure | skill | {"rated_games": rated, "provisional": rated < 10}

    def leaderboard(self, ruleset):
        lines = [
            {"player": player, "name": self.names[player], "bot": False}
            | self.record(ruleset, player)
            for (played, player), past in self.history.items()
            if played == ruleset and any(game["rated"] for game in past) and self.names[player]
        ]
        lines.sort(key=lambda line: (line["rating"], line["player"]), reverse=True)
        ratings = [line["rating"] for line in lines]
        return [line | {"rank": ratings.index(line["rating"]) + 1} for line in lines]

    def check_all(self, most_groupings=1):
        for subject, names in GROUPINGS.items():
            self.check_facts(subject)
            for size in range(most_groupings + 1):
                for group_by in combinations(names.split(), size):
                    self.check(subject, group_by)
        self.check_ratings()


def value_of(fact, name):
    return (
        fact["ended_at"][: {"day": 10, "month": 7}[name]]
        if name in ("day", "month")
        else fact[name]
    )


def assert_same(served, expected, about):
    """Floats to within rounding. Anything else exactly, so that 1 does not pass for true."""
    assert len(served) == len(expected), about
    for got, wanted in zip(served, expected, strict=True):
        assert got.keys() == wanted.keys(), about
        for name, value in wanted.items():
            if not isinstance(got[name], float):
                assert repr(got[name]) == repr(value), (about, name)
            elif abs(got[name] - value) > 1e-9:
                pytest.fail(f"{about}: {name} is {got[name]}, not {value}")


def _of_type(events, kind):
    return [event for event in events if event["type"] == kind]


def _seating(events):
    """Who sat where, which seats bots held at the end, and whether a bot ever moved."""
    players, automated, bots = {}, set(), False
    for event in events:
        kind, seat = event["type"], event.get("seat")
        if kind == "PlayerJoined":
            players[seat] = event["player"]
        if kind == "BotTookOver" or (kind == "PlayerJoined" and players[seat].startswith("bot:")):
            automated.add(seat)
        elif kind == "PlayerReturned":
            automated.remove(seat)
        elif kind == "TurnTimedOut" or (kind not in AUTOMATIC and seat in automated):
            bots = True
    return [players[seat] for seat in sorted(players)], automated, bots


def _dragons_tail_fact(events, options):
    return {name: options[name] for name in ("dragons", "decks", "jokers", "ace_high")} | {
        "reason": events[-1]["reason"],
        "dragons_won": not _of_type(events, "HeadSlain"),
        "turns": len(_of_type(events, "CardDrawn")),
        "cuts": len(_of_type(events, "TailCut")),
        "cheats": sum(len(event["cards"]) > 1 for event in _of_type(events, "TailGrown")),
    }


def _measures(subject, facts):
    count, column, successes, share, means = {
        "results": ("games", "won", "wins", "win_rate", ""),
        "snoozer": ("rounds", "made", "made", "made_rate", "points_won bid"),
        "dragons_tail": (
            "games",
            "dragons_won",
            "dragon_wins",
            "dragon_win_rate",
            "turns cuts cheats",
        ),
    }[subject]
    n, z = len(facts), NormalDist().inv_cdf(0.975)
    hits = sum(fact[column] for fact in facts)
    p = hits / n
    middle, half = p + z * z / (2 * n), z * (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5
    return {
        count: n,
        successes: hits,
        share: p,
        f"{share}_low": (middle - half) / (1 + z * z / n),
        f"{share}_high": (middle + half) / (1 + z * z / n),
    } | {f"mean_{name}": sum(fact[name] for fact in facts) / n for name in means.split()}
