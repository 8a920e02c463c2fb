"""Playing on from a moment of a replay."""

import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of, play, spoken
from tests.client import path_of


@pytest.fixture(scope="module")
def origin(server):
    player = server.register("Ada")
    game = player.create(options={"max_rounds": 1}, seed="replay", visibility="unlisted")
    return player, player.play_out(game)


def fork_on_show(visitor, game):
    expect(visitor.page).not_to_have_url(re.compile(game["id"]))
    return visitor.game()


def test_a_player_tries_a_mistake_again_and_sees_both_results(server, visit, origin):
    player, game = origin
    judged = player.items(path_of(game, "decisions"), seat=0)
    worst = max((it for it in judged if it["mistake"]), key=lambda it: it["loss"])
    ada = visit(server, address_of(game), player=player, screen=PHONE)
    ada.button("Find the biggest mistakes").click()
    expect(ada.region("Best moves")).to_contain_text(f"in {len(judged)} decisions.")
    ada.page.locator(".mistakes").get_by_role("button", name="Play from here").first.click()
    ada.confirm("Play")
    fork = fork_on_show(ada, game)
    assert fork["forked_from"]["version"] == worst["version"]
    ada.await_turn()
    hand = player.game(game, version=worst["version"])["view"]["hands"][0]
    assert sorted(ada.cards(".hand")) == sorted(map(spoken, hand))

    play(ada)
    totals = [it["view"]["totals"] for it in (game, player.game(fork))]
    scores = [f"{ours} to {theirs}".replace("-", "\u2212") for ours, theirs in totals]
    for _ in ("at the table", "in the replay"):
        expect(ada.region("Result").locator("tbody tr").last.locator("td")).to_have_text(scores)
        assert ada.fits_screen() and not ada.page.locator(".alarm").count()
        ada.page.reload()
    expect(ada.region("Audit").locator(".passed")).to_have_count(4)
    ada.page.get_by_role("link", name="The original").click()
    expect(ada.page).to_have_url(re.compile(rf"{game['id']}\?at={worst['version']}"))


def test_a_newcomer_plays_the_same_deals_from_another_seat_with_a_friend(server, visit, origin):
    _, game = origin
    bo = visit(server, f"{address_of(game)}?at={game['version']}")
    bo.button("Play these deals again").click()
    bo.page.get_by_role("dialog").get_by_label("Whose cards").select_option(label="Kite\u2019s")
    bo.page.get_by_role("dialog").get_by_label("Others").select_option(label="Friends")
    bo.confirm("Play")
    bo.give_name("Bo")
    fork = fork_on_show(bo, game)
    assert [it["name"] for it in fork["seats"]] == [None, None, "Bo", None]

    cy = visit(server, address_of(fork), player=server.register("Cy"))
    cy.button("Sit here").first.click()
    bo.page.get_by_role("button", name="Start").click()
    dealt = next(it for it in server.spectator.events(game, viewer="all") if "hands" in it["event"])
    for visitor, seat in ((cy, 0), (bo, 2)):
        expect(visitor.page.locator(".hand .card")).to_have_count(6)
        assert sorted(visitor.cards(".hand")) == sorted(map(spoken, dealt["event"]["hands"][seat]))
    play(bo, cy)
    expect(bo.page.locator(".then-and-now table")).to_be_visible()
    assert not cy.page.locator(".then-and-now").count()  # The original is unlisted.
    cy.page.reload()
    expect(cy.region("Audit").locator(".passed")).to_have_count(4)
