"""What each page does when a request of its own is cut off or refused."""

import re

import pytest
from playwright.sync_api import expect

from tailcut_service.api.http.problems import STATUS_OF
from tests.browser.visitor import address_of
from tests.client import path_of
from tests.service.test_oauth import query

MORE_THAN_A_PRESS_IS_TRIED = 9
HAND = "/hands?cards=AH,KH,9H,JK,4S,2C"
# Per case: the page, a button to press on it, the read that fails, and what shows once it is made.
READS = {
    "a page": ("/games", None, "**/v1/games?*", ".game-list"),
    "the hand explorer": (HAND, None, "**/snoozer/hands?*", ".trump-choice"),
    "best moves": ("{replay}", None, "**/analysis?*", ".values"),
    "mistakes": ("{replay}", "Find the biggest mistakes", "**/decisions?*", "text=decisions."),
    "the audit": ("{replay}", None, "**/export?*", "text=Every record is unchanged"),
    "settings": ("/games", "Settings", "**/me/tokens", "text=This device"),
}


@pytest.fixture(scope="module")
def played(server):
    """A player, and the address of a moment at which they had a move to make."""
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 1}, seed="replay"))
    judged, *_ = player.read(path_of(game, "decisions"), seat=0, limit=1)["items"]
    return player, f"{address_of(game)}?at={judged['version']}"


def refusal(code, **headers):
    return lambda route: route.fulfill(status=STATUS_OF[code], json={"code": code}, headers=headers)


def cut(visitor, pattern):
    """Fails the matching requests, and gives the list to which each is added."""
    tries = []
    visitor.page.route(pattern, lambda route: (route.abort(), tries.append(route.request)))
    return tries


def hurry(visitor, until):
    """Skips the pauses between tries."""
    for _ in range(500):
        if until():
            return
        visitor.page.clock.fast_forward(8000)
        visitor.page.wait_for_timeout(20)
    pytest.fail("The page stopped trying.")


def open_case(visitor, played, case):
    address, button, _, _ = READS[case]
    visitor.go(address.format(replay=played[1]))
    if button:
        visitor.page.get_by_role("button", name=button).click()


def test_every_read_outlasts_a_long_cut(server, visit, played):
    ada = visit(server, "/tournaments", player=played[0])
    ada.page.clock.install()
    for case, (_, _, pattern, answer) in READS.items():
        ada.go("/tournaments").page.get_by_role("heading", name="Tournaments").wait_for()
        tries = cut(ada, pattern)
        open_case(ada, played, case)
        expect(ada.page.get_by_text("Reconnecting")).to_be_visible()
        hurry(ada, until=lambda tries=tries: len(tries) >= MORE_THAN_A_PRESS_IS_TRIED)
        ada.page.unroute(pattern)
        ada.page.clock.fast_forward(8000)
        expect(ada.page.locator(answer), case).to_have_count(4 if "hand" in case else 1)
        expect(ada.page.get_by_text("Reconnecting")).to_have_count(0)
    ada.excuse("net::ERR_")


def test_every_refused_read_says_so_and_can_be_tried_again(server, visit, played):
    ada = visit(server, "/tournaments", player=played[0])
    for case, (_, _, pattern, answer) in READS.items():
        ada.go("/tournaments").page.get_by_role("heading", name="Tournaments").wait_for()
        ada.page.route(pattern, refusal("internal"), times=1)
        open_case(ada, played, case)
        expect(ada.page.locator(".failure"), case).to_contain_text("Something went wrong")
        ada.button("Try again").click()
        expect(ada.page.locator(answer).first, case).to_be_visible()
        expect(ada.page.locator(".failure")).to_have_count(0)
    ada.excuse("status of 500")


def test_the_consent_page_can_be_tried_again(server, visit):
    ada = visit(server, "/tournaments")
    ada.page.route("**/v1/consent?*", refusal("internal"), times=1)
    ada.page.goto(f"{server.url}/oauth/authorize?{query()}")
    ada.button("Try again").click()
    expect(ada.button("Allow")).to_be_visible()
    ada.excuse("status of 500")


def test_a_check_at_the_table_outlasts_a_long_cut(server, visit):
    player = server.register()
    ada = visit(server, "/tournaments", player=player)
    ada.page.clock.install()
    tries = cut(ada, "**/start-proof")
    ada.go(address_of(player.game(player.create(), wait=20))).await_turn()
    hurry(ada, until=lambda: len(tries) >= MORE_THAN_A_PRESS_IS_TRIED)
    ada.page.unroute("**/start-proof")
    hurry(ada, until=lambda: "start_proof" in ada.page.evaluate("localStorage['tailcut.records']"))
    expect(ada.page.locator(".alarm")).to_have_count(0)
    ada.excuse("net::ERR_")


def test_a_press_gives_up_and_a_page_that_is_left_stops_trying(server, visit):
    ada = visit(server, player=server.register())
    ada.page.clock.install()
    cut(ada, "**/v1/games")
    ada.button("Play against bots").first.click()
    toasts = ada.page.locator("#toasts")
    hurry(ada, until=toasts.text_content)
    expect(toasts).to_contain_text("The server cannot be reached")

    cut(ada, "**/snoozer/hands?*")
    ada.go(HAND)
    expect(ada.page.get_by_text("Reconnecting")).to_be_visible()
    ada.go("/tournaments")
    expect(ada.page.get_by_text("Reconnecting")).to_have_count(0)
    ada.excuse("net::ERR_")


def test_a_page_waits_out_a_limit_and_says_for_how_long(server, visit):
    ada = visit(server, "/games")
    ada.page.clock.install()
    limit = refusal("rate_limited", **{"Retry-After": "120"})
    ada.page.route("**/v1/tournaments?*", limit, times=1)
    ada.go("/tournaments")
    expect(ada.page.locator("#connection")).to_contain_text("Trying again in 2 minutes")
    ada.page.clock.fast_forward(120_000)
    expect(ada.page.get_by_role("heading", name="Tournaments")).to_be_visible()
    ada.excuse("status of 429")


def test_every_refusal_that_a_player_can_meet_has_words(server):
    for_programs = {
        "client_too_old",
        "headers_too_large",
        "idempotency_key_reused",
        "method_not_allowed",
    }
    worded_otherwise = {"internal", "rate_limited"}
    source = server.spectator.get("/static/api/problems.js").text
    unworded = set(STATUS_OF) - set(re.findall(r"^  (\w+):", source, re.MULTILINE))
    elsewhere = {code for code in unworded if "webhook" in code or "blocks" in code}
    assert unworded - elsewhere == for_programs | worded_otherwise
