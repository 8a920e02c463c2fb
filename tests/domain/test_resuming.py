"""Matches that begin in mid-game."""

import copy
import json
import pickle
from collections import Counter

import pytest

from tailcut_domain import Match, Refusal
from tests.domain.table.sitting import refused
from tests.servers import ROOT

RULESETS = ["snoozer", "dragons_tail"]


def played(match, until=lambda match: False, bot=None):
    while match.turn and not until(match):
        match.act(seat := match.turn[0], match.bot_action(seat, bot))
    return match


def after(moves, ruleset, seed="s", **options):
    match = Match(ruleset, 4, seed=seed, options=options)
    return played(match, lambda match: len(match.events()) > moves)


def samples(match, seat, count=60):
    game, events = match.game(seat), match.events(seat)
    return [Match.sample(game, events, seed=str(number)) for number in range(count)]


def hands(match):
    return match.game("all")["view"]["hands"]


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("viewer", [2, "spectator"])
def test_a_sample_looks_the_same_repeats_with_its_seed_and_plays_to_an_end(ruleset, viewer):
    match = after(50, ruleset)
    one, other = samples(match, viewer, 2)
    assert (one.game(viewer), one.events(viewer)) == (match.game(viewer), match.events(viewer))
    assert hands(match) != hands(one) != hands(other)
    assert played(one).outcome
    assert played(samples(match, viewer, 1)[0]).events("all") == one.events("all")


def test_the_real_games_seed_does_not_give_its_later_deals():
    match = after(3, "snoozer", max_rounds=2)
    sample = Match.sample(match.game("all"), match.events("all"), seed="s")
    assert hands(sample) == hands(match)
    deals = [[it for it in played(m).events("all") if "hands" in it] for m in (match, sample)]
    assert deals[0][0] == deals[1][0] and deals[0][1] != deals[1][1]


def test_the_bidder_holds_a_trump_and_a_void_stays_void():
    match = played(Match("snoozer", 4, seed="s"), lambda match: match.game()["view"]["trump"])
    (bidder,), trump = match.turn, match.game()["view"]["trump"]

    def has_trump(match, seat):
        return any(card[1] == trump or card == "JK" for card in hands(match)[seat])

    assert all(has_trump(it, bidder) for it in samples(match, "spectator"))
    for seed in "abcdefgh":
        match = played(Match("snoozer", 4, seed=seed), lambda it: it.game()["view"]["tricks"])
        (trick,), trump = match.game()["view"]["tricks"], match.game()["view"]["trump"]
        for seat, card in enumerate(trick["cards"], trick["leader"]):
            could = any(has_trump(it, seat % 4) for it in samples(match, "spectator", 30))
            assert could == (card[1] == trump or card == "JK")


def test_every_unseen_card_is_as_likely_as_the_next():
    match = Match("snoozer", 4, seed="s")
    held = Counter(card for it in samples(match, 0, 800) for card in hands(it)[1])
    assert len(held) == 47 and 65 < min(held.values()) <= max(held.values()) < 140


def test_a_dragon_holds_what_it_was_given():
    match = Match("dragons_tail", 3, seed="s")
    played(match, lambda it: it.events()[-2]["type"] == "CardGiven", "random")
    gift = match.events("all")[-2]
    assert all(gift["card"] in hands(it)[gift["to"]] for it in samples(match, gift["seat"]))
    assert not all(gift["card"] in hands(it)[gift["to"]] for it in samples(match, "spectator"))


def test_reshuffled_cards_are_in_no_hand_that_has_not_drawn_since():
    for number in range(99):
        match = Match("dragons_tail", 3, seed=str(number))
        while match.turn and match.events()[-2]["type"] != "PileReshuffled":
            piles = match.game()["view"]["piles"]
            match.act(seat := match.turn[0], match.bot_action(seat))
        if match.turn and (back := set(piles[match.events()[-2]["pile"]]) - {"JK"}):
            break
    drawn = set()
    for sample in samples(match, "spectator"):
        for seat, hand in enumerate(hands(sample)):
            assert len(back.intersection(hand)) <= (seat in match.turn)
            drawn |= back.intersection(hand)
    assert drawn


def test_what_cannot_be_sampled_is_refused():
    match, other = after(20, "snoozer"), after(20, "snoozer", seed="t")
    game, events = match.game(0), match.events(0)
    for bad in (
        (game, events[:-1]),
        (game, events[1:]),
        (game, events + events[-3:]),
        (game, []),
        (game, match.events(1)),
        (game, other.events(0)),
        (game, after(20, "dragons_tail").events(0)),
        (game | {"view": None}, events),
        (game | {"you": 9}, events),
        (events, game),
        (None, None),
    ):
        assert refused(lambda: Match.sample(*bad, seed="")) == "invalid_request"  # noqa: B023


def exports():
    lines = (ROOT / "tests/released/1.0/exports.jsonl").read_text().splitlines()
    return [it for it in map(json.loads, lines) if it["records"][-1]["event"]["winners"]]


def test_a_released_export_resumes_at_any_moment():
    for export in exports():
        events = [record["event"] for record in export["records"]]
        whole = Match.from_export(export)
        assert whole.outcome.items() <= events[-1].items()
        played = whole.events("all")
        for version in range(1, len(events), 41):
            so_far = Match.from_export(export, version=version).events("all")
            assert so_far == played[: len(so_far)]
            due = [event for event in events[:version] if event in played]
            assert so_far[: len(due)] == due and len(so_far) <= len(due) + 4


def test_a_bad_export_or_version_is_refused():
    export = exports()[0]
    for version in (0, len(export["records"]) + 1, "3", True):
        assert refused(Match.from_export, export, version) == "invalid_request"
    export["records"][-1]["event"]["seed"] = "00" * 32
    for bad in (export, {}, {"records": []}, "games.json"):
        with pytest.raises(Refusal):
            Match.from_export(bad)


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("twin_of", [copy.deepcopy, lambda it: pickle.loads(pickle.dumps(it))])
def test_a_match_pickles_and_deep_copies(ruleset, twin_of):
    match = after(20, ruleset)
    before, twin = match.events("all"), played(twin_of(match))
    assert match.events("all") == before
    assert played(match).events("all") == twin.events("all")


@pytest.mark.parametrize("ruleset", RULESETS)
@pytest.mark.parametrize("viewer", [0, "spectator"])
def test_events_that_show_more_than_the_viewer_saw_are_refused(ruleset, viewer):
    match = after(10, ruleset)
    with pytest.raises(Refusal, match="same viewer's eyes"):
        Match.sample(match.game(viewer), match.events("all"), seed="1")
