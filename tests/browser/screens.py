"""A tour of every screen of the browser, for checks that must hold on all of them."""

from tests.browser.visitor import address_of, until
from tests.service.contests import Club
from tests.service.test_oauth import query


def of_a_newcomer(server, ada):
    """`ada` is a visitor with no player. Each tour yields a screen's name while it is on show."""
    for name, address, ready in [
        ("lobby", "/", ".poster"),
        ("setting up Snoozer", "/new/snoozer", "form"),
        ("setting up Dragon's Tail", "/new/dragons_tail", "form"),
        ("games", "/games", ".game-list"),
        ("new tournament", "/tournaments/new", "form"),
        ("statistics", "/stats", "table"),
        ("games behind a figure", "/stats/snoozer?seats=4", ".game-list"),
        ("hand explorer", "/hands", "h1"),
        ("link code", "/link/ABCD-EFGH", "h1"),
        ("not found", "/nowhere", ".dead-end"),
    ]:
        yield _arrive(ada, name, address, ready)
    best = server.spectator.items("/v1/stats/results/facts")[0]["player"]
    yield _arrive(ada, "player", f"/players/{best}", "table")
    _arrive(ada, "lobby", "/", ".poster")
    for name, button in [("rules", "Rules"), ("giving a name", "Play against bots")]:
        ada.page.get_by_role("button", name=button).first.click()
        ada.page.get_by_role("dialog").wait_for()
        yield name
        ada.page.keyboard.press("Escape")
    ada.page.get_by_role("button", name="Learn to play").first.click()
    ada.give_name("Ada")
    ada.page.locator(".teaching").wait_for()
    yield "a lesson"


def at_tables(server, ada, player):
    guest = server.register("Grace")
    waiting = player.create(seats=["me", "open", guest.id, "bot"])
    yield _arrive(ada, "waiting room", address_of(waiting), "h1")
    ada.button("Invite").first.click()
    ada.page.get_by_role("dialog").wait_for()
    yield "inviting a player"
    snoozer = player.create(options={"max_rounds": 2}, seed="replay")
    yield _arrive(ada, "bidding", address_of(snoozer), ".prompt.yours")
    until(player, snoozer, lambda it: len(it["view"]["tricks"]) == 2)
    ada.page.reload()
    ada.await_turn()
    ada.await_guard()
    ada.button("Hint").click()
    ada.page.locator(".hinted").wait_for()
    yield "a hint"
    dragons = player.create("dragons_tail", seed="replay")
    yield _arrive(ada, "Dragon's Tail", address_of(dragons), ".prompt.yours")
    yield _arrive(ada, "a player's lobby", "/", ".game-list")
    ada.open_settings()
    ada.button("Link a device").wait_for()
    yield "settings"
    ada.button("Link a device").click()
    ada.page.get_by_role("dialog").last.locator("img, svg.qr").wait_for()
    yield "linking a device"
    ada.page.keyboard.press("Escape")
    ada.await_guard()
    ada.button("Get a recovery code").click()
    ada.button("I have written it down").wait_for()
    yield "a recovery code"


def after_games(server, ada, player):
    dragons = player.play_out(player.create("dragons_tail", seed="replay"))
    yield _arrive(ada, "replay of Dragon's Tail", address_of(dragons), ".audit .passed")
    game = player.play_out(player.create(options={"max_rounds": 1}, seed="replay"))
    _arrive(ada, "replay", address_of(game), ".audit .passed")
    ada.button("Find the biggest mistakes").click()
    ada.page.get_by_text("decisions.").wait_for()
    ada.page.locator(".mistakes .look").first.click()
    ada.page.locator(".values").wait_for()
    yield "a mistake in a replay"
    ada.page.locator(".mistakes .play-on").first.click()
    ada.page.get_by_role("dialog").wait_for()
    yield "play from here"
    fork = player.fork(game, 1)
    yield _arrive(ada, "ended fork", address_of(player.play_out(fork, 1)), ".then-and-now table")


def at_a_club(server, ada, player):
    club = Club([server], 8, turn_seconds=3_600)
    yield _arrive(ada, "open tournament", f"/tournaments/{club.id}", "h1")
    club.do("start")
    club.play_round()
    yield _arrive(ada, "tournaments", "/tournaments", ".game-list")
    yield _arrive(ada, "tournament in play", f"/tournaments/{club.id}", "table")
    yield _arrive(ada, "big screen", f"/tournaments/{club.id}?screen=big", "table")
    ada.page.goto(f"{server.url}/oauth/authorize?{query()}")
    ada.button("Cancel").wait_for()
    yield "an app asks for consent"
    ada.page.goto(f"{server.url}/docs")
    ada.page.locator(".opblock").first.wait_for()
    yield "the API's reference"


def _arrive(visitor, name, address, ready):
    visitor.go(address).page.locator(f"main:not([aria-busy]) :is({ready})").first.wait_for()
    return name
