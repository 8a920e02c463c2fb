"""docs/audit.md is enough to write a verifier from, and its vectors are the engine's."""

import ast
import hmac
import json
import re
import runpy
import subprocess
import sys
from pathlib import Path

import pytest

from tailcut_domain.chance import Chance, commitment, practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import canonical
from tests.projections.games import assorted, eventful, first, rechained, report_on

ROOT = Path(__file__).parents[2]
EXAMPLE = ROOT / "examples/verify.py"
PAGE = (ROOT / "docs/audit.md").read_text(encoding="utf-8")
VECTORS, CHAIN = re.findall(r"```text\n(.*?)\n```", PAGE.partition("## Test vectors")[2], re.S)
START = "2026-12-25T10:00:00.000Z"
SEED, ENTROPY = practice_seed("tailcut"), ("a1", "", "B-2", "")


def started(ruleset):
    draft = Draft.new_game(
        "g_example", RULESETS.find(ruleset), ["open"] * 4, creator="p_0", seed=SEED, now=START
    )
    for seat, entropy in enumerate(ENTROPY):
        draft.append(seating.join(draft.table, f"p_{seat}", seat, entropy))
    return draft.records


def test_the_vectors_of_chance():
    def draws(bound, count):
        """No game has bounds large enough to show a word being rejected, so ask the example."""
        example = runpy.run_path(str(EXAMPLE))
        words = example["Chance"](SEED, ENTROPY).words("deal/1")
        return " ".join(str(example["below"](words, bound)) for _ in range(count))

    def shuffled(label, cards, entropy=ENTROPY):
        return " ".join(Chance(SEED, entropy).dice(label).shuffle(cards.split()))

    def per_seat(hands):
        return " / ".join(map(" ".join, hands))

    snoozer, dragons = started("snoozer"), started("dragons_tail")
    assert dict(re.findall(r"(.+): +(.+)", VECTORS)) == {
        "seed": SEED.hex(),
        "commitment": commitment(SEED),
        "block 0 of deal/1": hmac.digest(SEED, b"chance:a1,,B-2,:deal/1:0", "sha256").hex(),
        "first 9 words of deal/1": draws(2**32, 9),
        "first 4 of below(3000000000)": draws(3_000_000_000, 4),
        "shuffle of A B C D E F G H": shuffled("deal/1", "A B C D E F G H"),
        "the same in a practice game": shuffled("deal/1", "A B C D E F G H", ()),
        "Snoozer, first dealer": str(snoozer[6].event.dealer),
        "Snoozer, first hands": per_seat(snoozer[7].event.hands),
        "Dragon's Tail, draws": per_seat(dragons[6].event.draws),
        "Dragon's Tail, hands": per_seat(dragons[7].event.hands),
        "reshuffle/1 of 2S 3S 4H 5H JK": shuffled("reshuffle/1", "2S 3S 4H 5H JK"),
    }


def test_the_vectors_of_the_chain():
    lines = []
    for record in started("snoozer")[:2]:
        content = {"at": record.at, "event": record.event, "version": record.version}
        lines += [canonical(content).decode(), record.hash]
    assert CHAIN.splitlines() == lines


def test_the_page_lists_the_checks_that_are_made():
    listed = re.findall(r"^\| `(\w+)` \|", PAGE.partition("## The report")[2], re.M)
    assert listed == [check.name for check in report_on(eventful("toy", 2).export()).checks]


def test_the_example_imports_only_the_standard_library():
    nodes = list(ast.walk(ast.parse(EXAMPLE.read_text(encoding="utf-8"))))
    imported = {name.name for node in nodes if isinstance(node, ast.Import) for name in node.names}
    imported |= {node.module for node in nodes if isinstance(node, ast.ImportFrom)}
    assert imported <= sys.stdlib_module_names


def test_the_example_accepts_games_of_both_kinds(tmp_path):
    games = [game for game in assorted() if game.ruleset.name != "toy"]
    games += [eventful("dragons_tail", 6, number, practice=number > 5) for number in range(9)]
    events = [[type(record.event).__name__ for record in game.records] for game in games]
    assert max(types.count("PileReshuffled") for types in events) > 1
    for game in games:
        (tmp_path / game.id).write_text(json.dumps(game.export()))
    # With no site packages, none of our code is within reach.
    command = [sys.executable, "-I", "-S", EXAMPLE, *(game.id for game in games)]
    done = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "")
    assert done.stdout.count("every shuffle hold") == len(games)


@pytest.mark.parametrize(
    ("game", "event_type", "field", "rechain", "what"),
    [
        (eventful("snoozer", 4, max_rounds=2), "GameCreated", "commitment", True, "commitment"),
        (eventful("snoozer", 4, max_rounds=2), "CardPlayed", "card", False, "hash"),
        (eventful("snoozer", 4, max_rounds=2), "Dealt", "hands", True, "deal"),
        (eventful("dragons_tail", 10, decks=3), "RolesDrawn", "tail", True, "roles"),
        (eventful("dragons_tail", 10, decks=3), "Dealt", "stock", True, "deal"),
        (eventful("dragons_tail", 10, decks=3), "PileReshuffled", "stock", True, "stock"),
    ],
)
def test_the_example_catches_a_forgery(game, event_type, field, rechain, what):
    export = game.export()
    record = first(export, event_type)
    record["event"][field] = record["event"][field][::-1]
    verify = runpy.run_path(str(EXAMPLE))["verify"]
    with pytest.raises(SystemExit, match=f"^Record {record['version']}: expected the {what} "):
        verify(rechained(export, game.seed) if rechain else export)
