"""A league night, run and played with no script."""

import csv

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import HOSTILE, PHONE, play


def test_a_secretary_runs_a_night_with_a_no_show(server, visit):
    host = visit(server, "/")
    host.page.get_by_role("link", name="Host a tournament").click()
    host.page.get_by_label("Name of the tournament").fill(HOSTILE)
    host.page.get_by_role("combobox", name="Game", exact=True).select_option("dragons_tail")
    host.page.get_by_label("Players at a table").select_option("2")
    host.page.get_by_role("combobox", name="Rounds").select_option("2")
    host.page.get_by_label("Turn limit").fill("4")
    host.page.get_by_label("I start each round").check()
    host.button("Create the tournament").click()
    host.give_name("Secretary")
    address = host.page.get_by_label("Send this link").input_value().split("#")[1]
    expect(host.page.get_by_role("img", name="QR code")).to_be_visible()
    expect(host.page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    expect(host.button("Start round 1")).to_be_disabled()

    ada, screen = visit(server, address, screen=PHONE), visit(server, f"{address}?screen=big")
    ada.button("Enter").click()
    ada.give_name("Ada")
    no_show, stand_in = server.register("No-show"), server.register("Stand-in")
    no_show.ok("POST", f"/v1{address}/join")
    expect(screen.region("Entrants").get_by_role("listitem")).to_have_count(2)
    expect(host.region("Entrants")).to_contain_text("2 entered")
    host.button("Start round 1").click()
    host.confirm("Start")

    expect(ada.page.locator(".fixture > *")).to_have_text([HOSTILE, "Round 1, table 1"])
    expect(ada.page.locator(".chairs")).to_contain_text("Kept for No-show")
    ada.button("Check in").click()
    expect(host.region("Round 1")).to_contain_text("AdaHere")
    host.button("Start now").click()
    host.confirm("Start now")
    play(ada)
    ada.page.get_by_role("link", name="Back to the tournament").click()
    expect(ada.region("Round 1")).to_contain_text("No-showAbsent")
    assert ada.fits_screen()

    stand_in.ok("POST", f"/v1{address}/join", json={"standby": True})
    host.button("Start round 2").click()
    host.region("Round 2").get_by_role("listitem").filter(has_text="No-show").last.get_by_role(
        "button", name="Replace"
    ).click()
    host.confirm("Seat Stand-in")
    expect(screen.region("Round 2")).to_contain_text("Stand-in")
    expect(ada.button("Check in")).to_be_visible()
    host.region("Round 2").get_by_role("button", name="Void").click()
    host.page.get_by_label("Reason").fill("Closing time")
    host.confirm("Void the game")

    expect(ada.region("Final standings")).to_contain_text("Ada")  # Led back with no click.
    expect(screen.region("Final standings").get_by_role("row").nth(1)).to_contain_text("1Ada")
    with host.page.expect_download() as download:
        host.page.get_by_role("link", name="Download as CSV").click()
    assert download.value.suggested_filename.startswith("standings-img-src-x-onerror-")
    lines = csv.DictReader(download.value.path().read_text("utf-8-sig").splitlines())
    assert [(it["name"], it["games"], it["absences"]) for it in lines] == [
        ("Ada", "1", "0"),
        ("No-show", "0", "1"),
        ("Stand-in", "0", "0"),
    ]


def test_the_form_takes_no_second_tap_while_it_gives_way_to_the_new_tournament(server, visit):
    host = visit(server, "/tournaments/new", player=server.register())
    # This listener runs before the page's own, which takes the form away.
    host.page.add_init_script(
        """addEventListener("hashchange", () => {
            window.takesTaps = getComputedStyle(document.querySelector("main form")).pointerEvents;
        })"""
    )
    host.page.reload()
    host.page.get_by_label("Name of the tournament").fill("League night")
    host.button("Create the tournament").click()
    expect(host.page.get_by_label("Send this link")).to_be_visible()
    assert host.page.evaluate("takesTaps") == "none"


def _started(server, host, *entrants):
    """Return the address of a tournament that has started with one table of these entrants."""
    terms = {"name": "League night", "ruleset": "snoozer", "seats": len(entrants), "rounds": 1}
    address = f"/tournaments/{host.ok('POST', '/v1/tournaments', json=terms)['id']}"
    for entrant in entrants:
        entrant.ok("POST", f"/v1{address}/join")
    host.ok("POST", f"/v1{address}/start")
    return address


@pytest.mark.parametrize("act", ["void", "cancel"])
def test_a_player_hears_at_the_table_that_the_game_is_struck_out(server, visit, act):
    host, *entrants = (server.register() for _ in range(5))
    address = _started(server, host, *entrants)
    ada = visit(server, address, player=entrants[0], screen=PHONE)
    ada.button("Check in").click()
    game = ada.game()["id"]
    for entrant in entrants[1:]:
        entrant.ok("POST", f"/v1/games/{game}/join")
    expect(ada.page.locator(".felt")).to_be_visible()

    dispute = {"game": game, "reason": "A dispute", "replay": True}
    host.ok("POST", f"/v1{address}/{act}", json=dispute if act == "void" else None)
    banner = ada.page.locator(".banner")
    expect(banner).to_contain_text("replayed at a new table" if act == "void" else "called off")
    banner.get_by_role("link", name="Back to the tournament").click()
    expect(ada.button("Check in") if act == "void" else ada.region("Standings")).to_be_visible()


def test_a_hosts_buttons_leave_room_for_the_names_at_a_table(server, visit):
    host = server.register()
    entrants = [server.register(name) for name in ("Featherstonehaugh", "Ada", "Bo", "Cy")]
    table = visit(server, _started(server, host, *entrants), player=host).region("Round 1")
    expect(table.get_by_role("button", name="Replace")).to_have_count(4)
    long, short = (table.get_by_text(it).bounding_box() for it in ("Featherstonehaugh", "Ada"))
    assert long["height"] == short["height"]
