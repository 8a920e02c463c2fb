"""The strong bots, and the replay's best moves."""

import re

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of
from tests.client import path_of


def test_the_lobby_offers_the_strong_bots(server, visit):
    ada = visit(server, player=server.register())
    ada.region("Snoozer").get_by_role("button", name="Play strong bots").click()
    assert [seat["player"] for seat in ada.game()["seats"][1:]] == ["bot:search"] * 3
    ada.await_turn()


def test_a_player_jumps_to_their_biggest_mistake_and_sees_each_value(server, visit):
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 2}, seed="replay"))
    judged = player.items(path_of(game, "decisions"), seat=0)
    worst = max((it for it in judged if it["mistake"]), key=lambda it: it["loss"])
    ada = visit(server, address_of(game), player=player, screen=PHONE)
    ada.button("Find the biggest mistakes").click()
    panel = ada.region("Best moves")
    expect(panel).to_contain_text(f"in {len(judged)} decisions.")
    then = player.game(game, version=worst["version"])["view"]
    expect(panel.locator(".mistakes li").first).to_contain_text(f"Round {then['round']}")
    listed = panel.locator(".mistakes li").all_text_contents()
    ada.page.get_by_label("Whose view").select_option("1")
    expect(ada.page.locator(".ring .seat .chip")).to_have_count(0)
    assert panel.locator(".mistakes li").all_text_contents() == listed
    panel.locator(".mistakes .look").first.click()
    expect(ada.page.locator(".hand")).to_be_in_viewport()
    expect(ada.page).to_have_url(re.compile(rf"\?at={worst['version']}&"))
    expect(panel.locator(".values .played")).to_contain_text("a mistake")
    expect(panel.locator(".values li").first).to_contain_text(f"{worst['actions'][0]['value']:.0%}")
    assert ada.fits_screen() and panel.evaluate("(it) => it.scrollWidth <= it.clientWidth")

    play = next(it for it in judged if it["played"]["type"] == "play")
    ada.go(f"{address_of(game)}?at={play['version']}&viewer=0")
    expect(ada.page.locator(".hand .note")).to_have_count(len(play["actions"]))
    ada.go(f"{address_of(game)}?at={play['version']}&viewer=1")
    expect(panel).to_contain_text("Stop at a turn")
