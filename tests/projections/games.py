"""Seeded games in which everything that can happen at a table does, and forgeries of them."""

import hmac
import json
import random
from functools import cache
from typing import NamedTuple

import msgspec

from tailcut_domain.chance import practice_seed
from tailcut_domain.registry import RULESETS, Registry
from tailcut_domain.table import clock, play, seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.notes import NO_NOTES, Notes
from tailcut_domain.table.records import later
from tailcut_projections.audit import audit
from tailcut_projections.export import UnverifiedExport
from tests.toy import TOY

REGISTRY = Registry(*RULESETS.every_version, TOY)
START = "2026-01-15T10:00:00.000Z"
NAMES = {"p_ada": "Ada", "p_bo": "Bo", "p_cy": "Çy 龍", "p_dee": None}


class Played(NamedTuple):
    id: str
    ruleset: object
    seed: bytes
    records: list
    notes: Notes = NO_NOTES

    def export(self):
        """A fresh copy as plain JSON, free to be tampered with."""
        whole = {"format": "tailcut/1", "id": self.id, "players": NAMES, "records": self.records}
        return json.loads(msgspec.json.encode(whole))


def new_draft(name, seats, number=0, **settings):
    return Draft.new_game(
        f"g_{name}{len(seats)}_{number}",
        REGISTRY.find(name),
        seats,
        creator="p_ada",
        seed=practice_seed(f"{name} {number}"),
        now=START,
        turn_seconds=60,
        **settings,
    )


def played(draft):
    return Played(draft.table.id, draft.table.ruleset, draft.seed, draft.records, draft.table.notes)


@cache
def eventful(name, seats, number=0, *, practice=False, visibility="public", **options):
    """Players come, go, miss turns and surrender. Three people sit, if there is room."""
    dice = random.Random(f"{name} {seats} {number}")
    layout = ["p_ada", "open", "open", "bot:random", "p_dee", *["open"] * 5][:seats]
    draft = new_draft(
        name, layout, number, options=options, practice=practice, visibility=visibility
    )
    draft.now = later(draft.now, 5)
    draft.append(seating.join(draft.table, "p_cy", 1, "gone"))
    draft.append(seating.leave(draft.table, "p_cy"))
    for player in ["p_ada", "p_bo", "p_cy"][:seats]:
        draft.append(seating.join(draft.table, player, None, f"{player}-{number}"))
    if draft.table.status == "waiting":
        draft.append(seating.start(draft.table, "p_ada"))
    while not draft.table.ended:
        _something_happens(draft, dice)
    return played(draft)


@cache
def organised():
    """One guest declines. Another stays away, and a substitute takes over from the bot."""
    draft, dice = new_draft("dragons_tail", ["me", "p_bo", "p_dee"], "organised"), random.Random(0)
    draft.now = later(draft.now, 5)
    draft.append(seating.decline(draft.table, "p_bo"))
    draft.append(seating.join(draft.table, "p_bo", None, ""))
    draft.append(seating.start(draft.table, "p_ada"))
    draft.append(seating.reserve(draft.table, "p_ada", 2, "p_cy"))
    draft.append(seating.join(draft.table, "p_cy", None, ""))
    while not draft.table.ended:
        _something_happens(draft, dice)
    return played(draft)


def _something_happens(draft, dice):
    table, roll = draft.table, dice.random()
    draft.now = later(draft.now, dice.choice([0, 0.25, 2]))
    seat = dice.randrange(min(3, len(table.chairs)))
    chair = table.chairs[seat]
    if chair.automated and not chair.left and roll < 0.3:
        draft.append(seating.join(table, chair.player, None, ""))
    elif not chair.left and roll > 0.995:
        draft.append(seating.leave(table, chair.player))
    elif not chair.automated and roll > 0.98 and (may := table.ruleset.anytime(table.state, seat)):
        draft.append(play.act(table, seat, may[0], draft.seed))
    elif play.bot_in_turn(table) is not None:
        draft.move_bots(1)
    elif roll < 0.25:
        draft.now = max(draft.now, clock.deadline(table))
        draft.run_clock()
    else:
        seat = dice.choice(table.turn)
        action = dice.choice(table.ruleset.legal(table.state, seat))
        draft.append(play.act(table, seat, action, draft.seed))


def called_off(name, how, moves=0):
    """A game that is `cancelled` or has `expired` in the lobby, or is `aborted` in play."""
    seats = ["bot"] * 4 if how == "aborted" else ["me", "open", "p_bo", "bot"]
    draft = new_draft(name, seats, how)
    draft.move_bots(moves)
    if how == "expired":
        draft.now = clock.expiry(draft.table)
        draft.run_clock()
    elif how == "cancelled":
        draft.append(seating.cancel(draft.table, "p_ada", draft.seed))
    else:
        draft.append(seating.abort(draft.table, draft.seed))
    return played(draft)


def assorted():
    return [
        eventful("snoozer", 4, max_rounds=2),
        eventful("snoozer", 5, max_rounds=2, full_deal=True),
        eventful("snoozer", 7, max_rounds=1, practice=True),
        eventful("dragons_tail", 2, ace_high=True),
        eventful("dragons_tail", 4, 1),
        eventful("dragons_tail", 5, practice=True, jokers=False),
        eventful("dragons_tail", 10, decks=3),
        eventful("toy", 3, rounds=3),
        called_off("snoozer", "cancelled"),
        called_off("dragons_tail", "expired"),
        called_off("snoozer", "aborted", moves=7),
    ]


def report_on(export):
    return audit(UnverifiedExport(export["id"], export["players"], export["records"]), REGISTRY)


def first(export, event_type, **fields):
    """The first record with such an event."""
    wanted = {"type": event_type, **fields}.items()
    return next(record for record in export["records"] if wanted <= record["event"].items())


def rechained(export, seed):
    """What an operator can do, who knows the seed: renumber the records and hash them again."""
    previous = export["id"]
    for version, record in enumerate(export["records"], 1):
        record["version"] = version
        content = {key: record[key] for key in ("at", "event", "version")}
        text = json.dumps(content, sort_keys=True, separators=(",", ":"), ensure_ascii=False)
        message = (previous + text).encode(errors="replace")
        previous = record["hash"] = hmac.digest(seed, message, "sha256").hex()
    return export
