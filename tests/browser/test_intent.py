"""A player does only what they mean to, and is told only what is true."""

import time

from playwright.sync_api import expect

from tests.browser.test_phones import SCREENS, boxes, in_sight
from tests.browser.visitor import PHONE, address_of, spoken, until
from tests.client import path_of
from tests.programs import eventually
from tests.service.tables import types

BOTS = ["bot"] * 3


def test_the_second_tap_of_a_bid_calls_no_trump(server, visit):
    player = server.register()
    game = until(player, player.create(seed="s1"), lambda it: it["view"]["dealer"] == 0)
    ada = visit(server, address_of(game), player=player, screen=PHONE)
    ada.page.locator("button.bid").click(trial=True)
    ada.page.clock.install(time=0)
    ada.page.clock.pause_at(60)
    ada.page.locator("button.bid").click()
    suit = ada.page.locator(".choices button:has(.token)").first
    suit.wait_for()
    ada.page.clock.run_for(200)
    suit.click(force=True)
    assert not player.events(game, after=game["version"] + 1, wait=1)

    ada.page.clock.run_for(300)
    suit.click(force=True)
    eventually(lambda: player.game(game)["view"]["trump"])


def test_only_a_discard_that_is_allowed_can_be_put_together(server, visit):
    player = server.register()
    game = player.create(options={"full_deal": True}, seed="s1")
    player.act(game, player.game(game, wait=20)["legal_actions"][-1])
    game = until(player, game, lambda it: it["view"]["phase"] == "discard")
    hand, limits = game["view"]["hands"][0], game["view"]["discarding"]
    trumps = limits["keep_one_of"]
    assert 1 < len(trumps) <= limits["most"] == len(hand) - 6
    ada = visit(server, address_of(game), player=player)
    for card in trumps[:-1]:
        ada.tap_card(card)
    assert ada.cards('.held[aria-disabled="true"]') == [spoken(trumps[-1])]
    for card in [it for it in hand if it not in trumps][: limits["most"] - len(trumps) + 1]:
        ada.tap_card(card)
    assert len(ada.cards('.held[aria-disabled="true"]')) == 6
    ada.button(f"Discard {limits['most']}, keep 6").click()
    expect(ada.page.locator(".hand .card")).to_have_count(6)


def test_the_dragon_chooses_which_low_card_is_exposed(server, visit):
    def low_cards(game):
        plays = (it.get("cards", []) for it in game["legal_actions"])
        return next((it for it in plays if len(it) > 1 and "JK" not in it), None)

    player = server.register()
    game = until(player, player.create("dragons_tail", ["me", *BOTS], seed="s5"), low_cards)
    lowest = low_cards(game)[0]
    ada = visit(server, address_of(game), player=player)
    ada.tap_card(lowest)
    ada.button("Cheat…").click()
    ada.page.get_by_role("group", name="Lay which cards?").get_by_role("button").first.click()
    laid = player.events(game, after=game["version"], wait=20)[0]["event"]
    assert (laid["cheat"], laid["cards"][-1]) == ("low_cards", lowest)


def test_a_missed_turn_is_put_down_to_the_bot(new_database, start_server, clock, visit):
    server = start_server(new_database("sqlite"), clock=clock)
    player, other = server.register(), server.register("Bo")
    for number in range(50):
        seats = ["me", "open", "bot", "bot"]
        game = other.join(player.create("snoozer", seats, turn_seconds=600, seed=str(number)))
        if game["view"]["dealer"] == 3:
            break
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.locator(".near").get_by_role("timer")).to_be_visible()
    clock.advance(601)

    expect(ada.page.locator(".banner")).to_contain_text("You missed a turn, so a bot moved")
    expect(ada.page.locator(".banner")).to_contain_text("it takes your seat")
    expect(ada.page.locator(".centre-notice")).to_contain_text("for you")
    bo = ada.page.get_by_role("group", name="Bo", exact=True)
    expect(bo.get_by_role("timer")).to_be_visible()
    expect(ada.page.get_by_role("timer")).to_have_count(1)
    for screen in SCREENS:
        ada.page.set_viewport_size(screen)
        needed = boxes(ada, ".banner, .hand .card, .near")
        assert [box for box in needed if not in_sight(box, screen)] == []


def test_a_deadline_that_has_passed_is_not_shown_as_no_time(new_database, start_server, visit):
    server = start_server(new_database("sqlite"))
    player = server.register()
    game = player.game(player.create(turn_seconds=600), wait=20)
    ada = visit(server, address_of(game), player=player)
    ada.page.get_by_role("timer").wait_for()
    server.kill()
    expect(ada.page.get_by_text("Reconnecting")).to_be_visible()
    ada.page.clock.set_system_time(time.time() + 601)
    expect(ada.page.get_by_role("timer")).to_have_text("Extra time")
    ada.excuse("net::ERR_")


def test_a_late_guest_takes_over_and_an_ended_game_offers_no_seat(server, visit):
    host, guest = server.register("Host"), server.register()
    game = host.create("snoozer", ["me", guest.id, "bot", "bot"], options={"max_rounds": 1})
    host.post(path_of(game, "start"))
    prompt, late = (visit(server, address_of(game), player=guest, pace=it) for it in (0, 100))
    late.button("Take my seat").wait_for()
    prompt.button("Take my seat").click()
    expect(prompt.page.get_by_role("log")).to_contain_text("Ada takes seat 2 from the bot.")
    assert "PlayerTookOver" in types(host.events(game))

    slow = host.create("snoozer", ["me", guest.id, "bot", "bot"], options={"max_rounds": 1})
    host.post(path_of(slow, "start"))
    late.go(address_of(slow))
    late.button("Take my seat").wait_for()
    host.play_out(slow)
    expect(late.button("Take my seat")).to_have_count(0)
    assert not late.sees_result()
