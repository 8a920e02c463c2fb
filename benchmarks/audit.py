"""How fast games are verified on one core: python -m benchmarks.audit [--games N]."""

import argparse
import io
import statistics
import time

import msgspec

from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_projections.audit import audit
from tailcut_projections.export import Export
from tailcut_service.exports.files import read_exports

RUNS = 5


def export_line(ruleset: AnyRuleset, number: int) -> bytes:
    """A game of four bots in which, as between people, every move has a time of its own."""
    draft = Draft.new_game(
        f"g_{number}",
        ruleset,
        ["bot"] * 4,
        creator="p_benchmark",
        seed=practice_seed(str(number)),
        now="2026-12-25T10:00:00.000Z",
    )
    while not draft.table.ended:
        draft.now = later(draft.now, 1.5)
        draft.move_bots(1)
    return msgspec.json.encode(Export("tailcut/1", draft.table.id, {}, draft.records)) + b"\n"


def records_a_second(file: bytes) -> float:
    started, records = time.process_time(), 0
    for export, place in read_exports("games.jsonl", io.BytesIO(file)):
        if not audit(export, RULESETS).valid:
            raise SystemExit(f"{place}: an honest game failed the audit")
        records += len(export.records)
    return records / (time.process_time() - started)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--games", type=int, default=100, help="of each ruleset")
    games = parser.parse_args().games
    print(f"Records read and verified per second of CPU time: median (range) of {RUNS} runs")
    for ruleset in RULESETS:
        file = b"".join(export_line(ruleset, number) for number in range(games))
        rates = sorted(records_a_second(file) for _ in range(RUNS))
        spread = f"{rates[0]:,.0f} to {rates[-1]:,.0f}"
        print(f"{ruleset.title:14} {statistics.median(rates):8,.0f}  ({spread})")


if __name__ == "__main__":
    main()
