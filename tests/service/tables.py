"""Tables of people, set up through the API."""

from concurrent.futures import ThreadPoolExecutor
from threading import Barrier


def seated(server, ruleset="snoozer", seats=4, **more):
    """A started game and its players, in seat order."""
    players = [server.register(f"Seat {seat}") for seat in range(seats)]
    game = players[0].create(ruleset, ["me", *["open"] * (seats - 1)], **more)
    for player in players[1:]:
        game = player.join(game)
    return game, players


def in_turn(game, players):
    """A player who is awaited, and the game as that player sees it."""
    player = players[players[0].game(game)["turn"][0]]
    return player, player.game(game)


def move(game, players, choice=0):
    player, seen = in_turn(game, players)
    return player.act(game, seen["legal_actions"][choice])


def at_once(*calls):
    """Make the calls from as many threads, released together."""
    start = Barrier(len(calls))

    def run(call):
        start.wait()
        return call()

    with ThreadPoolExecutor(len(calls)) as threads:
        return list(threads.map(run, calls))


def types(records):
    return [record["event"]["type"] for record in records]
