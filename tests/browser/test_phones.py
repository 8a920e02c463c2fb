"""Small screens. Nothing that a player needs is out of sight or under something else."""

from itertools import combinations, count

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import address_of, play, until

SCREENS = [{"width": w, "height": h} for w, h in [(320, 568), (360, 640), (844, 340)]]


def boxes(visitor, selector):
    return visitor.page.locator(selector).evaluate_all(
        "(all) => all.map((it) => it.getBoundingClientRect().toJSON())"
    )


def in_sight(box, screen):
    across = box["left"] >= 0 and box["right"] <= screen["width"]
    return across and box["top"] >= 0 and box["bottom"] <= screen["height"]


def overlap(one, other):
    across = min(one["right"], other["right"]) - max(one["left"], other["left"])
    down = min(one["bottom"], other["bottom"]) - max(one["top"], other["top"])
    return min(across, down) > 1


@pytest.mark.parametrize("seats", [4, 7])
def test_the_trick_the_hand_and_the_scores_are_seen_together(server, visit, seats):
    player = server.register("Alexandria Montgomery")
    game = player.create("snoozer", ["me", *["bot"] * (seats - 1)], seed="a")
    until(player, game, lambda it: it["view"]["tricks"] and len(it["view"]["trick"]) > 1)
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()
    for screen in SCREENS:
        ada.page.set_viewport_size(screen)
        assert all(in_sight(box, screen) for box in boxes(ada, ".felt .card, .seat, .standing dd"))
        assert not any(overlap(*pair) for pair in combinations(boxes(ada, ".seat"), 2))


def test_the_replays_bar_leaves_the_hand_free(server, visit):
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 1}, seed="a"))
    ada = visit(server, f"{address_of(game)}?at=16")
    ada.page.locator(".transport").wait_for()
    for screen in SCREENS:
        ada.page.set_viewport_size(screen)
        (bar,) = boxes(ada, ".transport")
        assert not any(overlap(bar, card) for card in boxes(ada, ".hand .card"))
        assert bar["top"] < screen["height"] - 20


def test_no_row_of_a_big_hand_hides_a_badge(server, visit):
    player = server.register()
    seats, options = ["me", "bot:random"], {"decks": 4}
    games = (player.create("dragons_tail", seats, options=options, seed=f"s{n}") for n in count())
    game = next(it for it in games if it["view"]["dragons"] == [0])
    until(
        player, game, lambda it: sum(len(a.get("cards", ())) > 1 for a in it["legal_actions"]) > 9
    )
    ada = visit(server, address_of(game), player=player, screen=SCREENS[1])
    ada.await_turn()
    # A guarded page is hit by nothing, and neither is a point that is off the screen.
    expect(ada.page.locator("body.guarded")).to_have_count(0)
    ada.page.locator(".hand").evaluate("hand => hand.scrollIntoView({ block: 'center' })")
    on_top = ada.page.locator(".note").evaluate_all("""(notes) => notes.map((note) => {
        const { x, y, width, height } = note.getBoundingClientRect();
        return document.elementFromPoint(x + width / 2, y + height / 2) === note;
    })""")
    assert len(on_top) > 8
    assert all(on_top)


def test_names_that_begin_alike_keep_their_numbers(server, visit):
    host, *others = (server.register(f"Alexandria {it}") for it in ("Moor", "Moore", "Moreau"))
    game = host.create("snoozer", ["me", "open", "open", "bot"])
    for other in others:
        other.join(game)
    ada = visit(server, address_of(game), player=host, screen=SCREENS[0])
    for seat in (1, 2, 3):
        expect(ada.page.locator(".seat").get_by_text(f"({seat})")).to_be_in_viewport(ratio=1)


def test_the_result_comes_into_view(server, visit):
    player = server.register()
    game = player.create(options={"max_rounds": 1}, seed="a")
    until(player, game, lambda it: len(it["view"]["tricks"]) == 5)
    ada = visit(server, address_of(game), player=player, screen=SCREENS[1])
    ada.await_turn()
    ada.page.evaluate("scrollTo(0, 400)")
    play(ada)
    expect(ada.region("Result")).to_be_in_viewport(ratio=1)


def test_large_text_leaves_settings_on_the_screen(server, visit):
    ada = visit(server, player=server.register(), screen=SCREENS[0])
    ada.page.evaluate("document.documentElement.style.fontSize = '200%'")
    expect(ada.page.get_by_role("button", name="Settings")).to_be_in_viewport(ratio=1)


def test_a_replays_team_names_are_under_no_seat(server, visit):
    player = server.register("Alexandria Montgomery")
    game = player.play_out(player.create(options={"max_rounds": 1}, seed="a"))
    reader = visit(server, f"{address_of(game)}?at=16")
    reader.page.locator(".totals .name").first.wait_for()
    for seat in boxes(reader, ".seat"):
        assert not any(overlap(seat, it) for it in boxes(reader, ".totals div"))
