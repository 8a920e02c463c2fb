"""Every figure, worked out again from /v1/exports as a stranger would: with no code of ours."""

from collections import defaultdict
from datetime import datetime
from statistics import NormalDist
from zoneinfo import ZoneInfo

import pytest

from tests.service.recount_dragons_tail import (
    dragons_tail_moves,
    dragons_tail_table,
    dragons_tail_tally,
    of_type,
    rank_of,
)
from tests.service.rerating import AUTOMATIC, changed_options, moves_by_seat, rate, rated_odds

_EVERYWHERE = "day week month standard creator tag"
_DRAGONS_TAIL = f"seats dragons decks jokers ace_high reason {_EVERYWHERE}"
GROUPINGS = {
    "results": f"ruleset seats player role partner seat rated present {_EVERYWHERE}",
    "snoozer": "bid trump position seats teams full_deal player partner made points_won lead joker "
    f"trumps top_trump holding {_EVERYWHERE}",
    "dragons_tail": _DRAGONS_TAIL,
    "dragons_tail_moves": f"type rank exposed tail cheat role {_DRAGONS_TAIL}",
}
_NAMES = {"player": "name", "partner": "partner_name"}


class Recount:
    def __init__(self, client):
        self.client = client
        self.names = {None: None}
        self.exports = []
        self.facts = {subject: [] for subject in GROUPINGS}
        self.history = defaultdict(list)
        for export in client.items("/v1/exports"):
            self.names |= export["players"]
            setup, end = export["records"][0]["event"], export["records"][-1]["event"]
            if not setup["practice"] and end["reason"] not in ("cancelled", "aborted"):
                self.exports.append(export)
                self._count(export, setup, end)

    def _count(self, export, setup, end):
        events = [record["event"] for record in export["records"]]
        players, absent, bots = _seating(events)
        at, options, seats = export["records"][-1]["at"], setup["options"], setup["seats"]
        game = {"game": export["id"], "ended_at": at, "bots": bots, "seats": seats}
        game |= {"creator": setup["creator"], "tag": export.get("tag")}
        game["standard"] = not changed_options(setup)
        sides = [seat % 2 if options.get("teams") else seat for seat in range(seats)]
        roles, totals = [None] * seats, [0] * seats
        if setup["ruleset"] == "snoozer":
            self.facts["snoozer"] += [game | it for it in self._rounds(export, players, sides)]
            totals = of_type(events, "RoundScored")[-1]["totals"]
        if setup["ruleset"] == "dragons_tail":
            (drawn,) = of_type(events, "RolesDrawn")
            sides = [int(seat not in drawn["dragons"]) for seat in range(seats)]
            roles = [("dragon", "peasant")[side] for side in sides]
            table = game | dragons_tail_table(events, options)
            self.facts["dragons_tail"].append(table | dragons_tail_tally(events))
            self.facts["dragons_tail_moves"] += [
                table | it for it in dragons_tail_moves(export, roles)
            ]
        moves, own = moves_by_seat(events)
        results = [
            game
            | {"ruleset": setup["ruleset"], "seat": seat, "side": sides[seat], "role": roles[seat]}
            | {"player": player, "name": self.names[player], "won": seat in end["winners"]}
            | {"points": totals[sides[seat]], "rated": rated_odds(setup, players) is not None}
            | self._partner(players, sides, seat)
            | {"present": not player.startswith("bot:") and own[seat] >= 0.8 * moves[seat]}
            for seat, player in enumerate(players)
        ]
        self.facts["results"] += results
        rate(self.history, results, events, absent)

    def _partner(self, players, sides, seat):
        mates = [it for at, it in enumerate(players) if at != seat and sides[at] == sides[seat]]
        partner = mates[0] if len(mates) == 1 else None
        return {"partner": partner, "partner_name": self.names[partner]}

    def _rounds(self, export, players, sides):
        last, cards, options = {}, [], export["records"][0]["event"]["options"]
        for record in export["records"]:
            event = last[record["event"]["type"]] = record["event"]
            cards += [event["card"]] if event["type"] == "CardPlayed" else []
            if event["type"] == "RoundScored":
                bidder, won = event["bidder"], event["won"][sides[event["bidder"]]]
                trump, dealt = last["TrumpCalled"]["suit"], last["Dealt"]["hands"][bidder]
                trumps = trump_ranks(dealt, trump)
                lead = cards[-6 * len(players)]
                yield self._partner(players, sides, bidder) | {
                    "bidder": bidder,
                    "lead": rank_of(lead),
                    "joker": "JK" in dealt,
                    "trumps": len(trumps),
                    "top_trump": trumps[0],
                    "holding": holding(trumps),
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

    def matching(self, subject, tz="UTC", **filters):
        return [
            fact
            for fact in self.facts[subject]
            if all(self._passes(fact, name, wanted, tz) for name, wanted in filters.items())
        ]

    def _passes(self, fact, name, wanted, tz):
        if name == "opponent":
            rivals = self.matching("results", game=fact["game"], player=wanted)
            return any(rival["side"] != fact["side"] for rival in rivals)
        if name in ("since", "until"):
            when = fact["ended_at"] if "T" in wanted else value_of(fact, "day", tz)
            return (when >= wanted) == (name == "since")
        if name.endswith(("_min", "_max")):
            return fact[name[:-4]] >= wanted if name.endswith("n") else fact[name[:-4]] <= wanted
        if name == "bots":
            return wanted or not fact["bots"]
        return value_of(fact, name, tz) == (None if wanted == "null" else wanted)

    def figures(self, subject, group_by=(), **filters):
        groups = defaultdict(list)
        for fact in self.matching(subject, **filters):
            groups[
                tuple(value_of(fact, name, filters.get("tz", "UTC")) for name in group_by)
            ].append(fact)
        return [
            _measures(subject, groups[key])
            | dict(zip(group_by, key, strict=True))
            | {name: groups[key][0][name] for it, name in _NAMES.items() if it in group_by}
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
        del figure["points"], figure["mean_points"]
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

    def check_all(self):
        for subject, names in GROUPINGS.items():
            self.check_facts(subject)
            for group_by in ((), *zip(names.split())):
                self.check(subject, group_by)
        self.check_ratings()


def value_of(fact, name, tz="UTC"):
    if spelling := {"day": "%Y-%m-%d", "week": "%G-W%V", "month": "%Y-%m"}.get(name):
        return datetime.fromisoformat(fact["ended_at"]).astimezone(ZoneInfo(tz)).strftime(spelling)
    return fact[name]


def trump_ranks(hand, trump):
    return [rank for rank in "AKQJT98765432" if rank + trump in hand] + ["JK"] * ("JK" in hand)


def holding(ranks):
    named = [rank for rank in ranks if rank in ("A", "K", "Q", "9", "5", "JK")]
    return "-".join(named + ["x" for rank in ranks if rank not in named])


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


def _measures(subject, facts):
    won, dragons_won = (
        ("won", "wins", "win_rate"),
        ("dragons_won", "dragon_wins", "dragon_win_rate"),
    )
    count, rates, means = {
        "results": ("games", [won], "points"),
        "snoozer": ("rounds", [("made", "made", "made_rate")], "points_won bid"),
        "dragons_tail": ("games", [dragons_won], "turns cuts cheats"),
        "dragons_tail_moves": ("moves", [won, dragons_won], "tail"),
    }[subject]
    measures = {count: len(facts)}
    for column, successes, share in rates:
        measures |= with_interval(sum(fact[column] for fact in facts), len(facts), successes, share)
    totals = {name: sum(fact[name] for fact in facts) for name in means.split()}
    means = {f"mean_{name}": total / len(facts) for name, total in totals.items()}
    return measures | means | (totals if subject == "results" else {})


def with_interval(hits, n, successes, share):
    p, z = hits / n, NormalDist().inv_cdf(0.975)
    middle, half = p + z * z / (2 * n), z * (p * (1 - p) / n + z * z / (4 * n * n)) ** 0.5
    return {
        successes: hits,
        share: p,
        f"{share}_low": (middle - half) / (1 + z * z / n),
        f"{share}_high": (middle + half) / (1 + z * z / n),
    }
