"""Examples for the document, taken from games that are really played."""

from collections.abc import Iterator

import msgspec

from tailcut_domain.chance import Chance, practice_seed
from tailcut_domain.messages import Event
from tailcut_domain.ruleset import AnyRuleset
from tailcut_domain.table import clock, play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.events import TABLE_EVENTS
from tailcut_projections.game import Profile, game_for, record_for
from tailcut_projections.summary import summary_of

_NOW = "2026-12-25T10:00:00.000Z"
_PLAYER = "p_vq3k7d2mxa5nhe4t"
_GUEST = "p_c6w2hz5rj4ya7bns"
_GAME = "g_x4tq7hk2m5zdw3rb6nfa"
_GAMES_PER_TABLE = 8
_MOVES = 40
_SEEN_AT_MOVE = 8


def examples(ruleset: AnyRuleset) -> dict[type, object]:
    """Return the first value of each wire type that occurs in some games against bots."""
    first: dict[type, object] = {}
    seats = ruleset.usual_seats
    defaults = msgspec.structs.asdict(ruleset.default_options(seats))
    switched_on = {name: True for name, value in defaults.items() if value is False}
    for options in ({}, switched_on):
        for attempt in range(_GAMES_PER_TABLE):
            for value in _seen_in_a_game(ruleset, seats, options, practice_seed(str(attempt))):
                first.setdefault(type(value), value)
    return {type(event): event for event in _of_an_organiser(ruleset, seats)} | first


def _of_an_organiser(ruleset: AnyRuleset, seats: int) -> list[Event]:
    """Return the events of a game in which a guest declines and the substitute comes late."""
    table, seed = [_GUEST, *["open"] * (seats - 1)], practice_seed("")
    draft = Draft.new_game(_GAME, ruleset, table, creator=_PLAYER, seed=seed, now=_NOW)
    draft.append(seating.decline(draft.table, _GUEST))
    draft.append(seating.reserve(draft.table, _PLAYER, 0, _PLAYER))
    draft.append(seating.start(draft.table, _PLAYER))
    draft.append(seating.join(draft.table, _PLAYER, None, ""))
    return [record.event for record in draft.records if isinstance(record.event, TABLE_EVENTS)]


def _seen_in_a_game(
    ruleset: AnyRuleset, seats: int, options: dict[str, bool], seed: bytes
) -> Iterator[object]:
    table = ["me", *["bot"] * (seats - 1)]
    draft = Draft.new_game(
        _GAME, ruleset, table, creator=_PLAYER, seed=seed, now=_NOW, options=options
    )
    dice = Chance(seed).dice("example")
    for move in range(_MOVES):
        if draft.table.ended:
            break
        seat = draft.table.turn[0]
        game = game_for(draft.table, seat, {_PLAYER: Profile("Ada")})
        yield from (*game.legal_actions, *game.anytime_actions)
        if move == _SEEN_AT_MOVE:
            yield from (game, game.view, draft.table.options, summary_of(draft.table))
        if seat == 0:
            late = move > _MOVES // 2
            action = dice.pick((late and game.anytime_actions) or game.legal_actions)
            draft.append(play.act(draft.table, seat, action, seed))
        else:
            draft.append(play.bot_move(draft.table, seat, seed))
    _walk_away(draft)
    records = [record_for(draft.table, record, 0) for record in draft.records]
    yield from (records[-2], *(record.event for record in records))


def _walk_away(draft: Draft) -> None:
    """Miss turns until a bot takes over, come back, leave, and have the game aborted."""
    while not draft.table.ended and not draft.table.chairs[0].automated:
        draft.move_bots(_MOVES)
        draft.now = clock.deadline(draft.table) or draft.now
        draft.run_clock()
    if not draft.table.ended:
        draft.append(seating.join(draft.table, _PLAYER, None, ""))
        draft.append(seating.leave(draft.table, _PLAYER))
        draft.append(seating.abort(draft.table, draft.seed))
