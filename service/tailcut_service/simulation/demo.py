"""A few weeks of played games, so that a new server has something to explore."""

from random import Random

from tailcut_domain.chance import Chance
from tailcut_domain.ruleset import AnyRuleset, random_bot
from tailcut_domain.table import play, seating
from tailcut_domain.table.draft import Draft, reserves
from tailcut_domain.table.notes import Notes
from tailcut_domain.table.records import Instant, later
from tailcut_service.runtime.clock import now
from tailcut_service.store import ids
from tailcut_service.store.bulk import BulkAppender
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write

GAMES = 300
_SECONDS = 28 * 86_400

# How often each player makes a random move instead of the default bot's.
_SLIPS = {"North": 0.0, "East": 0.05, "South": 0.1, "West": 0.2, "Centre": 0.3, "Corner": 0.45}
_PLAYERS = {f"p_demo_{label.lower()}": label for label in _SLIPS}

# Seats and options. The usual tables are listed more than once.
_TABLES: dict[str, list[tuple[int, dict[str, object]]]] = {
    "snoozer": [
        (4, {}),
        (4, {}),
        (4, {"target": 50}),
        (4, {"full_deal": True}),
        (4, {"full_deal": True, "failed_bid": "score_nothing"}),
        (4, {"teams": False, "target": 50}),
        (5, {"target": 50, "failed_bid": "lose_bid"}),
        (6, {"target": 50, "full_deal": True}),
        (7, {"target": 50, "full_deal": True, "keep_point_cards": True}),
    ],
    "dragons_tail": [
        (3, {}),
        (3, {}),
        (4, {}),
        (4, {}),
        (4, {"ace_high": True}),
        (4, {"jokers": False}),
        (5, {}),
        (5, {"dragons": 1}),
        (6, {}),
        (7, {"dragons": 2}),
        (8, {}),
    ],
}


def fill_demo(store: Store, games: int = GAMES) -> None:
    store.players.introduce({player: f"Demo {label}" for player, label in _PLAYERS.items()})
    rng, appender, today = Random(0), BulkAppender(store.log), now()
    for number in range(games):
        game_id = ids.derived_game_id(store.secret, f"demo/{number}")
        ruleset = store.registry.find("snoozer" if rng.random() < 0.4 else "dragons_tail")
        draft = _set_table(game_id, ruleset, later(today, _SECONDS * (number / games - 1)), rng)
        while draft.table.turn:
            draft.now = later(draft.now, rng.uniform(0.5, 3))
            _move(draft, draft.table.turn[0], rng)
        appender.add(Write.of(draft).as_packed())
    appender.finish()


def _set_table(game_id: str, ruleset: AnyRuleset, at: Instant, rng: Random) -> Draft:
    size, options = rng.choice(_TABLES[ruleset.name])
    seats = rng.sample([*_PLAYERS, "bot", "bot"], size)
    players = [seat for seat in seats if reserves(seat)]
    draft = Draft.new_game(
        game_id,
        ruleset,
        seats,
        creator=players[0],
        seed=rng.randbytes(32),
        now=at,
        options=options,
        notes=Notes(imported=True),
    )
    for player in players:
        draft.append(seating.join(draft.table, player, None, rng.randbytes(8).hex()))
    return draft


def _move(draft: Draft, seat: int, rng: Random) -> None:
    table, ruleset = draft.table, draft.table.ruleset
    if table.bot_moves_for(seat):
        draft.append(play.bot_move(table, seat, draft.seed))
        return
    slips = _SLIPS[_PLAYERS[table.chairs[seat].player or ""]]
    bot = random_bot if rng.random() < slips else ruleset.bots[ruleset.default_bot]
    dice = Chance(draft.seed).dice(f"demo/{table.version}")
    action = bot(ruleset.situation(table.options, table.state, seat), dice)
    draft.append(play.act(table, seat, action, draft.seed))
