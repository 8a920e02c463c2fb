"""Being somebody, on one device or several."""

import subprocess

from playwright.sync_api import expect

from tests.browser.visitor import PHONE
from tests.programs import require_program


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

    ada.confirm("Close")
    expect(ada.region("Devices").get_by_role("listitem")).to_have_count(2)
    ada.page.get_by_label("Your name").fill("Ада")
    ada.button("Rename").click()
    expect(phone.page.get_by_role("banner")).to_contain_text("Ада")

    ada.open_settings()
    ada.button("Sign out").click()
    ada.confirm("Sign out")
    expect(phone.page.locator("#toasts")).to_contain_text("no longer knows you")
    expect(phone.page.get_by_role("heading", name="Pull up a chair.")).to_be_visible()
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
    assert later.game()["seats"][0]["player"] == player.id
    for visitor in (ada, later):
        visitor.excuse("status of 403")
