"""The time to pair one round of a tournament: python -m benchmarks.pairing [--rounds N]."""

import argparse
import statistics
from functools import partial

from benchmarks.measuring import table, timed
from tailcut_domain.chance import practice_seed
from tailcut_domain.pairing.rounds import MOST_ROUNDS, Draw, Pairing, sides_of
from tailcut_domain.registry import RULESETS

TABLES = (
    ("snoozer", 4, "rotate", 256),
    ("snoozer", 4, "fixed", 256),
    ("dragons_tail", 7, "none", 256),
    ("snoozer", 4, "rotate", 64),
)


def measure(name: str, seats: int, partners: str, entrants: int, rounds: int) -> list[object]:
    ruleset = RULESETS.find(name)
    sides = sides_of(ruleset, ruleset.default_options(seats), seats)
    draw = Draw(practice_seed("pairing"), sides, rounds, partners == "fixed")
    entries = draw.entries(dict.fromkeys(f"p_{number}" for number in range(entrants)))
    past: list[Pairing] = []
    times = [timed(lambda: past.append(draw.next_round(entries, past))) for _ in range(rounds)]
    figures = times[0], statistics.median(times), max(times)
    return [name, seats, partners, entrants, *(f"{it:.0f} ms" for it in figures)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=MOST_ROUNDS)
    of_a_table = partial(measure, rounds=parser.parse_args().rounds)
    headings = ["Game", "Seats", "Partners", "Entrants", "First round", "Median", "Slowest"]
    table(headings, (of_a_table(*it) for it in TABLES))


if __name__ == "__main__":
    main()
