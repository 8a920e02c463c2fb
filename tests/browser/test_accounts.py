"""Being somebody, on one device or several."""

import subprocess

from playwright.sync_api import expect

from tests.browser.visitor import HOSTILE, PHONE, address_of
from tests.programs import eventually, require_program
from tests.service.archives import ruled


def test_a_double_click_leaves_the_name_dialog_open_and_its_errors_show_in_it(server, visit):
    ada = visit(server)
    ada.tap_twice(ada.button("Play against bots").first, 100)
    ada.give_name("A" * 41)
    complaint = ada.page.get_by_role("dialog").get_by_role("alert")
    expect(complaint).to_contain_text("A name is 1 to 40 printable characters")
    ada.give_name("Ada")
    ada.game()
    ada.open_settings()
    ada.page.get_by_label("Your name").fill("Heuristic bot")
    ada.button("Rename").click()
    expect(complaint).to_contain_text("Choose another.")
    ada.excuse("status of 400")


def test_the_registration_key_is_asked_for_only_by_a_closed_server(
    new_database, start_server, visit
):
    server = start_server(new_database("sqlite"), registration_key="Schlüssel 鍵")
    ada = visit(server)
    ada.button("Play against bots").first.click()
    expect(ada.page.get_by_label("Registration key")).to_have_count(0)
    ada.give_name("Ada")
    for key, complaint in [("wrong", "by invitation"), ("Schlüssel 鍵", "not right")]:
        expect(ada.page.get_by_role("dialog")).to_contain_text(complaint)
        ada.page.get_by_label("Registration key").fill(key)
        ada.button("Continue").click()
    assert ada.game()["seats"][0]["name"] == "Ada"
    ada.excuse("status of 401")


def test_a_qr_code_links_a_phone_which_hears_of_a_rename_and_is_signed_out(server, visit, tmp_path):
    scanner = require_program("zbarimg", "zbar-tools")
    ada = visit(server, "/games", player=server.register())
    ada.open_settings()
    ada.button("Link a device").click()
    ada.page.get_by_role("img", name="QR code").screenshot(path=tmp_path / "qr.png")
    scanned = subprocess.run([scanner, "-q", "--raw", tmp_path / "qr.png"], capture_output=True)
    site, address = scanned.stdout.decode().strip().split("#")
    assert site == f"{server.url}/"
    phone = visit(server, address, screen=PHONE)
    phone.button("Link this device").click()
    expect(phone.page.locator("#toasts")).to_have_text("You are playing as Ada.")

    expect(ada.page.get_by_role("dialog").last).to_contain_text("Chrome on Linux can now play")
    expect(ada.page.locator(".code, .qr")).to_have_count(0)
    ada.confirm("Done")
    expect(ada.region("Devices").get_by_role("listitem")).to_have_count(2)
    ada.page.get_by_label("Your name").fill("Ада")
    ada.button("Rename").click()
    expect(phone.page.get_by_role("banner")).to_contain_text("Ада")

    ada.open_settings()
    ada.button("Sign out").click()
    ada.confirm("Sign out")
    expect(phone.page.locator("#warning")).to_contain_text("This device is signed out.")
    phone.button("Play against bots").first.click()
    expect(phone.page.get_by_label("Link code or recovery code")).to_be_focused()
    phone.excuse("status of 401")


def test_a_recovery_code_brings_a_player_back(server, visit):
    player = server.register()
    ada = visit(server, "/games", player=player)
    ada.open_settings()
    ada.button("Get a recovery code").click()
    first = ada.page.locator(".code").text_content()
    ada.button("I have written it down").click()
    ada.button("Get a recovery code").click()
    ada.page.get_by_role("textbox", name="Your recovery code").fill(first)
    ada.button("Replace it").click()
    second = ada.page.locator(".code").text_content()

    later = visit(server)
    later.button("Play against bots").first.click()
    later.button("I already play here").click()
    for code in (first, second.lower()):
        later.page.get_by_label("Link code or recovery code").fill(code)
        later.button("Continue").click()
        if code == first:
            expect(later.page.get_by_role("dialog")).to_contain_text("That code is not right")
    later.confirm("Not now")
    assert later.game()["seats"][0]["player"] == player.id
    for visitor in (ada, later):
        visitor.excuse("status of 403")


def enter(visitor, code):
    visitor.page.get_by_label("Link code or recovery code").fill(code)
    visitor.button("Continue").click()


def code_of(player, kind):
    return player.ok("POST", f"/v1/me/{kind}")["code"]


def test_a_newcomers_only_device_has_a_name_and_signs_out_only_after_a_warning(server, visit):
    ada = visit(server, "/new/snoozer", screen=PHONE)
    ada.button("Create the table").click()
    ada.give_name("Ada")
    ada.game()
    ada.open_settings()
    expect(ada.region("Devices")).to_contain_text("Chrome on LinuxThis device")
    expect(ada.region("Devices")).to_contain_text("You have no recovery code")
    ada.button("Sign out here").click()
    ada.button("Get a recovery code first").click()
    code = ada.page.locator(".code").text_content()
    for _ in range(2):  # Chromium lets no page refuse a second Esc.
        ada.page.keyboard.press("Escape")
        expect(ada.page.get_by_role("dialog").last).to_contain_text("never shown again")
        ada.page.keyboard.press("Escape")
        expect(ada.page.locator(".code")).to_have_text(code)
    ada.button("I have written it down").click()
    expect(ada.page.locator("#warning")).to_contain_text("This device is signed out.")
    expect(ada.button("Call it off")).to_have_count(0)

    ada.button("Enter a code").click()
    enter(ada, code)
    spent = ada.page.get_by_role("dialog", name="Your recovery code is spent")
    expect(spent).to_contain_text("other devices and apps are signed out")
    ada.button("Get a new code").click()
    expect(ada.page.locator(".code")).not_to_have_text(code)
    ada.button("I have written it down").click()
    expect(ada.button("Call it off")).to_be_visible()
    expect(ada.page.locator("#warning")).to_be_empty()
    ada.excuse("status of 401")


def test_a_code_replaces_a_browsers_player_whose_token_is_revoked(server, visit):
    first, second = server.register("Ada"), server.register("Bo")
    shared = visit(server, "/games", player=first)
    shared.open_settings()
    shared.button("Enter a code").click()
    expect(shared.page.get_by_role("dialog").last).to_contain_text("nobody can ever play as Ada")
    shared.confirm("Go on anyway")
    with shared.page.expect_response("**/me/tokens/current"):
        enter(shared, code_of(second, "link"))
    expect(shared.page.locator("#toasts")).to_have_text("You are playing as Bo.")
    assert first.get("/v1/me").status_code == 401

    shared.open_settings()
    shared.button("Sign out here").click()
    expect(shared.page.get_by_role("dialog").last).to_contain_text("from another of your devices")
    shared.confirm("Sign out")
    expect(shared.page.locator("#warning")).to_contain_text("This device is signed out.")
    assert len(second.items("/v1/me/tokens")) == 1


def test_a_code_after_sit_here_leads_to_the_players_own_seat(server, visit):
    host, guest = server.register("Host"), server.register("Guest")
    game = host.create("snoozer", ["me", "open", "open", guest.id])
    for player, seat in ((host, 1), (guest, 4)):
        phone = visit(server, address_of(game), screen=PHONE)
        phone.button("Sit here").first.click()
        phone.button("I already play here").click()
        enter(phone, code_of(player, "link"))
        expect(phone.page.locator(".chairs")).to_contain_text(f"Seat {seat} · you")


def test_a_link_code_leaves_the_screen_when_it_runs_out(server, visit):
    ada = visit(server, "/games", player=server.register())
    ada.open_settings()
    expired = {"code": "7K2QD-M9X4T", "qr": ["1"], "expires_at": "2020-01-01T00:00:00.000Z"}
    ada.page.route("**/me/link", lambda route: route.fulfill(json=expired))
    ada.button("Link a device").click()
    expect(ada.page.get_by_role("dialog").last).to_contain_text("The code has run out unused.")
    expect(ada.page.locator(".code")).to_have_count(0)


def test_a_suspended_player_is_told_why(server, visit):
    player = server.register()
    ruled(server, "player", "suspend", player.id, reason=HOSTILE)
    eventually(lambda: "suspended" in player.read("/v1/me"))
    ada = visit(server, player=player)
    expect(ada.page.locator("#warning")).to_contain_text(f"has suspended you: {HOSTILE}")
    ada.button("Play against bots").first.click()
    expect(ada.page.locator("#toasts")).to_contain_text("has suspended your account")
    ada.excuse("status of 403")


def test_erasing_says_what_becomes_of_seats_and_tables(server, visit):
    player = server.register()
    ada = visit(server, "/games", player=player)
    ada.open_settings()
    ada.button("Erase my name").click()
    question = ada.page.get_by_role("dialog").last
    expect(question).to_contain_text("tables and tournaments that you host are called off")
    expect(question).to_contain_text("bots take over those in play")
    ada.confirm("Erase")
    expect(ada.page.locator("#toasts")).to_have_text("Your name was erased.")
    expect(ada.page.locator("#warning")).to_be_empty()
    assert player.get("/v1/me").status_code == 401
