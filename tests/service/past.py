"""A stored past with every kind of game in it, for the statistics to count."""

import random
from functools import cache

from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import later
from tailcut_service.store.store import Store
from tests.projections.games import NAMES, called_off, eventful, played
from tests.service.archives import store_games

# The ids sort one way by their bytes and another way in a dictionary.
PEOPLE = NAMES | {"p_Zed": "=1+1", "p-a": 'Say "hi", all', "P_b": " @risk", "p_a_": "-1;=2"}
_FIRST = "2026-01-29T00:00:00.000Z"
_AWKWARD = [
    f"{time}:00.000Z"
    for time in (
        *("2026-03-29T00:59", "2026-03-29T21:59", "2026-03-29T22:00"),  # Summer time begins.
        *("2026-03-31T18:14", "2026-03-31T18:15", "2026-10-25T22:30"),  # Midnight in Nepal.
        *("2026-12-31T23:30", "2027-01-03T12:00", "2024-02-29T23:59"),  # A 53rd week.
    )
]


def ordinary(number, name, seats, **settings):
    """People move at random, and never miss a turn. Every other game ends at midnight."""
    dice = random.Random(number)
    draft = Draft.new_game(
        f"g_past{number}",
        RULESETS.find(name),
        seats,
        creator="p_bo" if number % 7 == 3 else "p_ada",
        seed=practice_seed(str(number)),
        now=later(_FIRST, number % 12 * 43_200) if number % 5 else _AWKWARD[number // 5 % 9],
        **settings,
    )
    for player in filter(reserves, seats):
        draft.append(seating.join(draft.table, player, None, ""))
    while not draft.table.ended:
        table = draft.table
        if play.bot_in_turn(table) is None:
            action = dice.choice(table.ruleset.legal(table.state, table.turn[0]))
            draft.append(play.act(table, table.turn[0], action, draft.seed))
        draft.move_bots(100)
    return played(draft)


@cache
def counted():
    dice, games = random.Random(0), []
    for number in range(48):
        pool = [*PEOPLE, *["bot", "bot:random"] * 3 * (number % 3 > 0)]
        if dice.random() < 0.5:
            name, seats = "snoozer", dice.choice([4, 4, 5, 7])
            options = {"max_rounds": dice.randint(1, 3), "full_deal": dice.random() < 0.3}
        else:
            name, seats = "dragons_tail", dice.choice([2, 3, 4, 6])
            options = {it: dice.random() < 0.5 for it in ("jokers", "ace_high")}
            options["max_turns"] = dice.choice([15, 60])
        notes = Notes(tag=[None, None, "cup", "Spring"][number % 4])
        games.append(ordinary(number, name, dice.sample(pool, seats), options=options, notes=notes))
    for number in range(48, 68):  # These are rated.
        seats = ["p_ada", *dice.sample([*list(PEOPLE)[1:], "bot"], dice.choice([2, 2, 3, 5]))]
        games.append(ordinary(number, "dragons_tail", seats))
    games.append(ordinary(68, "snoozer", ["p_ada", "p_bo", "bot", "bot", "bot"]))
    games += [eventful("snoozer", 4, number, max_rounds=2) for number in range(3)]
    return games + [eventful("dragons_tail", 3, number) for number in range(5)]


@cache
def uncounted():
    live = ordinary(102, "snoozer", ["p_ada", "p_bo", "p_cy", "p_dee"], options={"max_rounds": 2})
    return [
        ordinary(100, "snoozer", ["p_ada", *["bot"] * 3], options={"max_rounds": 1}, practice=True),
        ordinary(101, "dragons_tail", ["p_ada", "bot", "bot"], visibility="unlisted"),
        called_off("dragons_tail", "cancelled"),
        called_off("snoozer", "aborted", moves=40),
        live._replace(records=live.records[:-12]),
    ]


def store_past(database):
    with Store(database) as store:
        store.players.introduce(PEOPLE)
    store_games(database, *counted()[:20], *uncounted(), *counted()[20:])
    return database
