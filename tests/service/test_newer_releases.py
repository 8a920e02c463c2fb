"""What a later release has written is neither damaged nor invalid, and is left to that release."""

from dataclasses import replace

import pytest

from tailcut_domain.messages import Event
from tailcut_domain.registry import RULESETS, Registry
from tailcut_domain.ruleset import random_bot
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import later
from tailcut_service.exports.feed import export_of
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.observing import scrape
from tests.programs import eventually
from tests.projections.games import eventful, played
from tests.service.archives import as_lines, run, store_games

SNOOZER, DRAGONS_TAIL = RULESETS.every_version


class Shuffled(Event, frozen=True):
    """It comes before the first deal, and changes nothing else."""


def _advance(state, chance):
    events = DRAGONS_TAIL.advance(state, chance)
    return [Shuffled(), *events] if any(type(it).__name__ == "Dealt" for it in events) else events


NEXT_RELEASE = Registry(
    replace(SNOOZER, bots={**SNOOZER.bots, "oracle": random_bot}),
    replace(
        DRAGONS_TAIL,
        events=(*DRAGONS_TAIL.events, Shuffled),
        advance=_advance,
        evolve=lambda state, it: state if type(it) is Shuffled else DRAGONS_TAIL.evolve(state, it),
    ),
)
NEXT = f"{__name__}:NEXT_RELEASE"
ORDINARY = eventful("snoozer", 4, max_rounds=1)


def from_the_next_release(novelty, moves=None):
    name, bot = ("snoozer", "bot:oracle") if novelty == "bot" else ("dragons_tail", "bot")
    draft = Draft.new_game(
        f"g_new_{novelty}",
        NEXT_RELEASE.find(name),
        [bot] * 4,
        creator="p_ada",
        seed=bytes(32),
        now=later(now(), -60),
        options={"max_rounds": 1} if novelty == "bot" else {},
    )
    draft.move_bots(moves)
    return played(draft)


@pytest.mark.parametrize("novelty", ["bot", "event"])
def test_the_verifier_asks_for_a_newer_release(new_database, novelty):
    game, database = from_the_next_release(novelty), new_database("sqlite")
    store_games(database, game)
    with Store(database, NEXT_RELEASE) as store:
        assert export_of(store, game.id).format == "tailcut/2"
    export = game.export() | {"format": "tailcut/2"}
    for done in (run("verify", stdin=as_lines(export)), run("verify", "--database", database)):
        assert (done.exit_code, "INVALID" in done.stdout) == (2, False)
        assert "a newer release is needed" in done.stdout
    export["records"][3]["at"] = export["records"][-1]["at"] = "2999-01-01T00:00:00.000Z"
    assert run("verify", stdin=as_lines(export)).exit_code == 1


def test_the_first_format_cannot_hold_a_new_event_but_a_new_bot_is_never_invalid():
    assert run("verify", stdin=as_lines(from_the_next_release("event").export())).exit_code == 1
    assert run("verify", stdin=as_lines(from_the_next_release("bot").export())).exit_code == 2


@pytest.mark.parametrize("novelty", ["bot", "event"])
def test_a_server_leaves_play_and_statistics_to_one_that_understands(
    database, start_server, novelty
):
    ended = from_the_next_release(novelty)
    other = "event" if novelty == "bot" else "bot"
    live = from_the_next_release(other, moves=2)
    store_games(database, ended, live, ORDINARY)
    old = start_server(database)
    for path in (path_of({"id": ended.id}), "/v1/stats/results"):
        assert problem(old.spectator.get(path)) == (503, "unavailable")
    assert [it["id"] for it in old.spectator.items("/v1/exports")] == [ORDINARY.id]
    assert problem(old.spectator.get("/v1/exports", formats="tailcut/1,tailcut/2"))[0] == 503
    eventually(lambda: f"{live.id} is from a newer release" in old.output())

    new = start_server(database, rulesets=NEXT).spectator
    eventually(lambda: len(new.items("/v1/games", status="finished")) == 3)
    assert new.read("/v1/stats/results")["items"][0]["games"] == 12
    eventually(lambda: old.spectator.get("/v1/stats/results").is_success)
    assert old.spectator.read("/v1/stats/results") == new.read("/v1/stats/results")
    assert ("damaged" in old.output(), scrape(old.spectator)["tailcut_damaged_games"]) == (False, 0)

    assert [it["id"] for it in new.items("/v1/exports", limit=1)] == [ORDINARY.id]
    feed = new.items("/v1/exports", formats="tailcut/1,tailcut/2,tailcut/9", limit=1)
    assert [it["format"] for it in feed] == ["tailcut/2", "tailcut/1", "tailcut/2"]
    assert problem(new.get("/v1/exports", formats="2")) == (400, "invalid_request")
