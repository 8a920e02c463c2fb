"""Inviting a player by name, and hearing of those who decline or go."""

import secrets

from playwright.sync_api import expect

from tests.browser.visitor import HOSTILE, PHONE, address_of
from tests.client import path_of


def invite(visitor, name):
    visitor.page.get_by_label("Start of a name").fill(name)
    visitor.button("Search").click()
    visitor.button(f"Invite {name}").click()


def test_a_host_invites_by_name_and_hears_of_a_decline_at_the_table_and_in_the_lobby(server, visit):
    names = [f"{secrets.token_hex(2)}{it}" for it in (HOSTILE[:36], " Cy")]
    host, (bo, cy) = server.register(), map(server.register, names)
    ada = visit(server, "/new/snoozer", player=host, screen=PHONE)
    ada.page.get_by_label("Seat 2").select_option(label="Invite by name…")
    invite(ada, names[0])
    expect(ada.page.get_by_label("Seat 2")).to_have_value(bo.id)
    ada.button("Create the table").click()
    game, chairs = ada.game(), ada.page.locator(".chairs strong")
    ada.button("Invite").last.click()
    invite(ada, names[1])
    expect(chairs).to_have_text(
        ["Ada", f"Kept for {names[0]}", "Free seat", f"Kept for {names[1]}"]
    )
    assert ada.fits_screen()

    bo.ok("POST", path_of(game, "decline"))
    cy.request("PUT", f"/v1/me/blocks/{host.id}")  # This must read like any other decline.
    expect(ada.page.locator(".departures p")).to_have_text(
        [f"{name} has declined the invitation." for name in names]
    )
    ada.button("Invite").first.click()
    invite(ada, names[0])
    expect(ada.page.get_by_role("dialog")).to_contain_text("just declined an invitation of yours")

    ada.go("/")
    expect(ada.region("Invitation declined")).to_contain_text(f"{names[0]} and {names[1]} declined")
    ada.button("Dismiss").click()
    expect(ada.region("Invitation declined")).to_have_count(0)
    expect(ada.region("Your tables")).not_to_contain_text("declined")
    ada.excuse("status of 429")


def test_a_host_frees_a_kept_seat(server, visit):
    host, guest = server.register(), server.register("Bo")
    game = host.create("dragons_tail", ["me", guest.id])
    ada = visit(server, address_of(game), player=host)
    ada.button("Uninvite").click()
    ada.confirm("Uninvite")
    expect(ada.page.locator(".chairs strong")).to_have_text(["Ada", "Free seat"])
    assert host.game(game)["seats"][1]["reserved_for"] is None


def test_a_rematch_guest_hears_that_the_other_player_has_gone(server, visit):
    host, guest = server.register(), server.register("Bo")
    ended = guest.join(host.create("dragons_tail", ["me", "open"]))
    peasant = guest if ended["anytime_actions"] else host
    peasant.act(ended, {"type": "surrender"})
    again = host.ok("POST", path_of(ended, "rematch"))
    bo = visit(server, address_of(ended), player=guest)
    expect(bo.region("Result")).to_contain_text("Ada asked to play again.")
    host.ok("POST", path_of(again, "leave"))
    expect(bo.region("Result")).to_contain_text("Ada had asked to play again, but has gone.")
    bo.button("Play again").click()
    expect(bo.page.locator(".departures")).to_have_text("Ada, the host, has left the table.")
