"""The hand stays under the finger, and nothing covers what a player has to read."""

import pytest
from playwright.sync_api import expect

from tests.browser.test_phones import SCREENS, boxes, in_sight, overlap
from tests.browser.visitor import DESKTOP, PHONE, address_of, play, until

EVERY_SCREEN = [*SCREENS, PHONE, {"width": 1280, "height": 620}, DESKTOP]
PASS = {"type": "pass"}
# Clicks without waiting for the guard, and without the scrolling that Playwright would add.
CLICK = "control => control.click()"
# Notes where the foot of each card in the hand is, whenever anything on the page changes.
NOTE_EVERY_PLACE = """() => {
    window.places = [];
    const foot = (card) => card.getBoundingClientRect().bottom;
    new MutationObserver(() => places.push(...[...document.querySelectorAll(".held")].map(foot)))
        .observe(document.body, { subtree: true, childList: true, characterData: true });
}"""
# Gives the cards whose corner, the rank and the suit under it, lies under something else.
COVERED = """(cards) => cards.filter((card) => {
    const corner = card.querySelector(":scope > .index");
    return [corner, corner.nextElementSibling].some((mark) => {
        const { x, y, width, height } = mark.getBoundingClientRect();
        return !card.contains(document.elementFromPoint(x + width / 2, y + height / 2));
    });
}).map((card) => card.ariaLabel)"""


def covered_corners(visitor, selector):
    visitor.await_guard()
    return visitor.page.locator(f"{selector} .card").evaluate_all(COVERED)


def table_of(player, ruleset, seats, **more):
    return player.create(ruleset, ["me", *["bot"] * (seats - 1)], **more)


def passing_until_five_cards(player, game):
    while PASS in (game := player.game(game, wait=20))["legal_actions"]:
        player.act(game, PASS)
    return game


@pytest.mark.parametrize(
    ("seats", "seed", "screens"),
    [(4, "s25", SCREENS[2:]), (6, "s51", SCREENS[1:2]), (10, "s99", EVERY_SCREEN)],
)
def test_picking_a_peasants_joker_moves_no_card(server, visit, seats, seed, screens):
    player = server.register("Alexandria Montgomery")
    game = passing_until_five_cards(player, table_of(player, "dragons_tail", seats, seed=seed))
    ada = visit(server, address_of(game), player=player)
    joker = ada.page.locator(".hand").get_by_role("button", name="joker").first
    ada.await_turn()
    for screen in screens:
        ada.page.set_viewport_size(screen)
        hand = boxes(ada, ".held")
        assert all(in_sight(box, screen) for box in boxes(ada, ".hand .card, .near"))
        for control in (joker, ada.button("Reshuffle…"), ada.button("Back")):
            control.evaluate(CLICK)
            buttons = boxes(ada, ".choices button, .prompt-line")
            assert boxes(ada, ".held") == hand
            assert all(in_sight(box, screen) for box in buttons)
            assert not any(overlap(button, card) for button in buttons for card in hand)
        expect(ada.page.locator(".tail .exposed .card")).to_be_in_viewport(ratio=0.9)
        joker.evaluate(CLICK)
    assert player.game(game)["version"] == game["version"]


@pytest.mark.parametrize(("seats", "screen"), [(4, SCREENS[2]), (7, SCREENS[0]), (5, DESKTOP)])
def test_the_hand_keeps_its_place_through_a_round_of_snoozer(server, visit, seats, screen):
    player = server.register("Alexandria Montgomery")
    game = table_of(player, "snoozer", seats, seed="lesson 22", tag="lesson")
    ada = visit(server, address_of(game), player=player, screen=screen)
    ada.page.get_by_role("slider").fill("36")
    ada.page.evaluate(NOTE_EVERY_PLACE)
    play(ada, until=lambda: ada.region("Score sheet").get_by_role("cell").count())
    places = ada.page.evaluate("places")
    assert len(places) > 50
    assert max(places) - min(places) < 1, set(places)
    assert max(places) < screen["height"]


def test_no_bots_name_is_cut_short_and_no_seat_is_out_of_sight(server, visit):
    player = server.register()
    ada = visit(server, player=player)
    cut_short = """(names) => names.filter((name) =>
        name.scrollWidth > name.clientWidth || name.scrollHeight > name.clientHeight + 2
    ).map((name) => name.textContent)"""
    for ruleset, seats in [("snoozer", 7), ("dragons_tail", 10)]:
        game = table_of(player, ruleset, seats, seed="a")
        ada.go(address_of(until(player, game, lambda it: it["version"] > 70)))
        expect(ada.page.locator(".board .seat")).to_have_count(seats - 1)
        for screen in EVERY_SCREEN:
            ada.page.set_viewport_size(screen)
            assert ada.page.locator(".board bdi, .table-side bdi").evaluate_all(cut_short) == []
            assert ada.page.locator(".board").evaluate("it => it.scrollHeight <= it.clientHeight")


def test_a_banner_moves_no_card(server, visit):
    player, other = server.register(), server.register("Bo")
    game = other.join(player.create("snoozer", ["me", "open", "bot", "bot"], seed="a"))
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.locator(".held")).to_have_count(6)

    def places():
        for screen in EVERY_SCREEN:
            ada.page.set_viewport_size(screen)
            yield {box["top"] for box in boxes(ada, ".held")}

    before = list(places())
    ada.button("Leave").evaluate(CLICK)
    ada.page.get_by_role("dialog").get_by_role("button", name="Leave").evaluate(CLICK)
    ada.page.locator(".banner").wait_for()
    assert list(places()) == before


def test_the_tools_are_in_sight_on_every_screen(server, visit):
    player = server.register("Alexandria Montgomery")
    game = player.create(seed="a")
    ada = visit(server, address_of(game), player=player, pace=100)
    ada.await_turn()
    until(player, game, lambda it: it["view"]["round"] == 2)
    ada.button("Skip ahead").wait_for()
    for screen in EVERY_SCREEN:
        ada.page.set_viewport_size(screen)
        tools = boxes(ada, ".tools button")
        assert len(tools) == 3
        assert all(in_sight(box, screen) for box in tools)
        others = boxes(ada, "#masthead a, #masthead button, .felt")
        assert not any(overlap(tool, other) for tool in tools for other in others)


def test_no_notice_covers_the_contract_or_the_hand(server, visit):
    player = server.register()
    game = until(player, player.create(seed="a"), lambda it: it["view"]["tricks"])
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()
    show_the_longest = """async () => {
        const { Problem } = await import("/static/api/problems.js");
        const { report } = await import("/static/ui/toasts.js");
        report(new Problem(403, { code: "too_many_tokens" }));
        (await import("/static/ui/connection.js")).markConnected("test", false);
    }"""
    for screen in EVERY_SCREEN:
        ada.page.set_viewport_size(screen)
        ada.page.evaluate(show_the_longest)
        notices = boxes(ada, "#toasts p, #connection p")
        assert [in_sight(box, screen) for box in notices] == [True, True]
        needed = boxes(ada, ".standing dd, .hand .card, .choices button")
        assert not any(overlap(notice, box) for notice in notices for box in needed), screen


@pytest.mark.parametrize("seats", [4, 7])
def test_the_winning_card_covers_no_corner(server, visit, seats):
    player = server.register()
    game = player.play_out(table_of(player, "snoozer", seats, seed="a", options={"max_rounds": 2}))
    tricks = {
        record["event"]["seat"]: record["version"]
        for record in player.events(game)
        if record["event"]["type"] == "TrickWon"
    }
    reader = visit(server, address_of(game))
    first = next(it["version"] for it in player.events(game) if it["event"]["type"] == "Dealt")
    for screen in (SCREENS[1], SCREENS[2], DESKTOP):
        reader.page.set_viewport_size(screen)
        for version in tricks.values():
            reader.page.get_by_label("Moment").fill(str(version - first))
            reader.page.locator(".trick .winning").wait_for()
            reader.page.locator(".trick").evaluate("it => it.scrollIntoView({ block: 'center' })")
            assert covered_corners(reader, ".trick") == []


def test_a_picked_or_focused_card_covers_no_corner_and_tab_leads_to_its_button(server, visit):
    player = server.register()
    game = player.create("dragons_tail", ["me", "bot:random"], seed="s0")
    while len((game := player.game(game, wait=20))["view"]["hands"][0]) < 11:
        player.act(game, PASS)
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()
    for screen in (SCREENS[0], SCREENS[2], DESKTOP):
        ada.page.set_viewport_size(screen)
        for place in (1, 9):
            ada.page.locator("button.held").nth(place).press("Enter")
            assert covered_corners(ada, ".hand") == []
            ada.page.keyboard.press("Tab")
            expect(ada.page.get_by_role("button", name="Lay").first).to_be_focused()
