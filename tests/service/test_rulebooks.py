"""The rules in words, and /llms.txt."""

import json
import re
import subprocess
from itertools import count

import msgspec
import pytest

from tailcut_domain.registry import RULESETS
from tests.client import problem
from tests.programs import require_program

OTHER_VALUES = {bool: lambda it: not it, int: lambda it: it + 1, str: lambda it: "lose_bid"}


def test_a_ruleset_comes_with_rules_for_the_options_in_the_query(server):
    usual = server.spectator.read("/v1/rulesets/snoozer")
    rules = usual.pop("rules")
    assert usual in server.spectator.items("/v1/rulesets")
    assert all(it in rules for it in ("joker is worth 15", "reach 100 wins", "two teams"))
    assert all(it in rules for it in ("A **trick** is", "one suit is **trumps**"))
    rules = server.spectator.read("/v1/rulesets/snoozer", seats=5, target=50, full_deal=True)[
        "rules"
    ]
    assert all(it in rules for it in ("reach 50 wins", "the 5 players", "**Discard.**"))
    plain = server.spectator.read("/v1/rulesets/dragons_tail", jokers=False)["rules"]
    assert plain.count("joker") == plain.count("no jokers") == 1


@pytest.mark.parametrize("ruleset", list(RULESETS), ids=lambda it: it.name)
def test_every_option_changes_the_rules(ruleset):
    base = {"full_deal": True} if ruleset.name == "snoozer" else {}
    usual = msgspec.structs.asdict(ruleset.settle_options(base, 4))
    tables = [usual, *(usual | {name: OTHER_VALUES[type(it)](it)} for name, it in usual.items())]
    texts = {ruleset.rulebook(ruleset.settle_options(it, 4), 4) for it in tables}
    assert len(texts) == len(tables)


@pytest.mark.parametrize(
    ("path", "status", "cause"),
    [
        ("poker", 404, "Choose snoozer, dragons_tail"),
        ("snoozer?seats=3", 400, "4 to 7 seats"),
        ("snoozer?decks=2", 400, "no option 'decks'"),
        ("snoozer?options=x", 400, "no option 'options'"),
        ("snoozer?target=high", 400, "target"),
        ("snoozer?target=5&target=6", 400, "only once"),
        ("snoozer?seats=5&teams=true", 400, "needs 4 seats"),
    ],
)
def test_a_table_that_cannot_be_is_refused_with_the_cause(server, path, status, cause):
    refusal = server.spectator.get(f"/v1/rulesets/{path}")
    assert problem(refusal)[0] == status
    assert cause in refusal.json()["detail"]


def test_the_commands_in_llms_txt_play_a_game_whose_score_its_rules_explain(server):
    require_program("curl", "curl")
    guide = server.spectator.get("/llms.txt")
    assert guide.headers["content-type"].startswith("text/plain")
    assert len(guide.content) < 4_000
    commands = re.findall(r"^    (curl .*)$", guide.text.replace("\\\n", ""), re.MULTILINE)
    register, read_rules, create, wait, act = commands
    filled, keys = {}, count()

    def curl(command):
        for name, value in filled.items():
            command = command.replace(name, value)
        return json.loads(subprocess.check_output(f"{command} --noproxy '*'", shell=True))

    filled["TOKEN"] = curl(register)["token"]
    filled["/ID"] = f"/{curl(create)['id']}"
    game = curl(wait)
    while not game["outcome"]:
        filled["NEW-FOR-EACH-MOVE"] = str(next(keys))
        filled['{"type": "pass"}'] = json.dumps(game["legal_actions"][0])
        game = curl(act)

    rows = [it.split("|")[2:-1] for it in curl(read_rules)["rules"].splitlines() if it[:2] == "| "]
    spelled = {"10": "T", "Joker": "JK"}
    worth = {spelled.get(a.strip(), a.strip()): int(b) for a, b in zip(*rows, strict=True)}
    view, won = game["view"], [0, 0]
    for trick in view["tricks"]:
        cards = [it for it in trick["cards"] if it == "JK" or it[1] == view["trump"]]
        won[view["side_of"][trick["winner"]]] += sum(
            worth.get(it.removesuffix(view["trump"]), 0) for it in cards
        )
    assert won == view["won"]
    assert sum(worth.values()) == 36
