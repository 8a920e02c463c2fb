"""Somebody with a browser, who plays by clicking what the page offers."""

import json
import re
import time

PATIENCE_MS = 45_000
DESKTOP = {"width": 1280, "height": 800}
PHONE = {"width": 360, "height": 740}
PLAIN_HOST = "club.test"
"""A name for this machine that, unlike localhost, gives a page no WebCrypto and no clipboard."""
HOSTILE = '<img src=x onerror="alert(1)">&amp;'
# Clicks the best thing in either game, if it is our turn. Like a key, it is not held up by the
# guard against double taps, which would make a game ten times as long.
_CLICK_NEXT = """() => {
    const control = [
        ".choices button.primary:enabled",
        ".felt:not(:has(.picked)) button.held.legal:has(.note)",
        ".felt:not(:has(.picked)) button.held.legal",
        ".choices button:enabled",
    ].map((selector) => document.querySelector(selector)).find(Boolean);
    control?.click();
    return Boolean(control);
}"""
# The rest of a card may lie under its neighbour.
CORNER = {"x": 10, "y": 16}


class Visitor:
    def __init__(self, context, server, player, pace):
        remembered = {"pace": pace} | ({"player": _identity(player)} if player else {})
        context.add_init_script(
            f"for (const [name, value] of Object.entries({json.dumps(remembered)}))"
            "  if (location.host) localStorage[`tailcut.${name}`] ??= JSON.stringify(value);"
        )
        context.set_default_timeout(PATIENCE_MS)
        self.server = server
        self.errors = []
        self.page = context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(str(error)))
        self.page.on("console", self._hear)

    def _hear(self, message):
        if message.type in ("error", "warning"):
            self.errors.append(message.text)

    def excuse(self, pattern):
        """Chromium logs every failed request, even those that a test brings about."""
        self.errors[:] = [error for error in self.errors if not re.search(pattern, error)]

    def go(self, address):
        self.page.goto(f"{self.server.url}/#{address}")
        return self

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def region(self, name):
        return self.page.get_by_role("region", name=name)

    def give_name(self, name):
        self.page.get_by_label("Your name").fill(name)
        self.button("Continue").click()

    def game(self):
        """The game on show, as the API gives it to a spectator."""
        self.page.wait_for_url("**/games/*")
        return self.server.spectator.game({"id": re.search(r"games/([\w-]+)", self.page.url)[1]})

    def cards(self, selector):
        return self.page.locator(f"{selector} .card").evaluate_all(
            "(cards) => cards.map((card) => card.ariaLabel)"
        )

    def story(self):
        return self.page.get_by_role("log").get_by_role("listitem").all_text_contents()

    def open_settings(self):
        self.page.get_by_role("button", name="Settings").click()

    def fits_screen(self):
        return self.page.evaluate("document.documentElement.scrollWidth <= innerWidth")

    def await_turn(self):
        self.page.locator(".prompt.yours").wait_for()

    def await_guard(self):
        """Wait until the page takes clicks. Playwright scrolls to retry one that is held up."""
        self.page.locator("body:not(.guarded)").wait_for()

    def click_something(self):
        """Whether there was anything to click."""
        return self.page.evaluate(_CLICK_NEXT)

    def tap_card(self, card):
        """Tap the corner of a card in the hand, even a greyed one, which Playwright would not."""
        self.await_guard()
        held = self.page.locator(".hand").get_by_role("button", name=spoken(card)).first
        held.click(position=CORNER, force=True)

    def tap_twice(self, control, gap_ms=200):
        """At one spot, whatever has come to be there."""
        control.click(trial=True)
        box = control.bounding_box()
        spot = box["x"] + box["width"] / 2, box["y"] + box["height"] / 2
        self.page.mouse.click(*spot)
        self.page.wait_for_timeout(gap_ms)
        self.page.mouse.click(*spot)

    def confirm(self, verb):
        self.page.get_by_role("dialog").last.get_by_role("button", name=verb, exact=True).click()

    def sees_result(self):
        return self.page.locator(".result").count() > 0


def _identity(player):
    return {"id": player.id, "name": player.read("/v1/me")["name"], "token": player.token}


def address_of(game):
    return f"/games/{game['id']}"


def play(*visitors, until=None):
    """Everybody clicks through their turns, by default until they all see the result."""
    until = until or (lambda: all(visitor.sees_result() for visitor in visitors))
    give_up = time.monotonic() + 3 * PATIENCE_MS / 1000
    while not until():
        assert time.monotonic() < give_up, "The table is stuck."
        if not sum(visitor.click_something() for visitor in visitors):
            visitors[0].page.wait_for_timeout(20)


def spoken(card):
    """What a screen reader calls a card."""
    if card in ("JK", "??"):
        return "joker" if card == "JK" else "face-down card"
    rank = {"A": "ace", "K": "king", "Q": "queen", "J": "jack", "T": "10"}.get(card[0], card[0])
    suit = {"S": "spades", "H": "hearts", "D": "diamonds", "C": "clubs"}[card[1]]
    return f"{rank} of {suit}"


def until(player, game, wanted):
    """The player makes first legal moves until the game is as wanted, at a turn of theirs."""
    while not wanted(game := player.game(game, wait=20)):
        player.act(game, game["legal_actions"][0])
    return game
