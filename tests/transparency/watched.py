"""The games that the monitor's tests watch."""

from tests.projections.games import eventful

GAMES = [eventful("snoozer", 4, 200 + number, max_rounds=1) for number in range(7)]
UNLISTED = eventful("dragons_tail", 3, 200, visibility="unlisted")


def found(done, words):
    return (done.exit_code, done.stdout.count("FINDING"), words in done.stdout) == (1, 1, True)
