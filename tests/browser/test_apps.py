"""Letting an app in, and out again."""

import shutil
import subprocess
from functools import partial
from http.server import SimpleHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import HOSTILE, PHONE
from tests.client import Client
from tests.programs import require_program
from tests.servers import ROOT
from tests.service.test_oauth import query


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The URL of examples/oauth, installed and served as its first lines say."""
    npm, installed = require_program("npm", "npm"), shutil.ignore_patterns("node_modules")
    folder = tmp_path_factory.mktemp("example") / "oauth"
    shutil.copytree(ROOT / "examples/oauth", folder, ignore=installed)
    install = [npm, "install", "--ignore-scripts", "--no-audit"]
    done = subprocess.run(install, cwd=folder, capture_output=True, text=True, timeout=300)
    assert done.returncode == 0, done.stdout + done.stderr
    files = partial(SimpleHTTPRequestHandler, directory=folder)
    with ThreadingHTTPServer(("127.0.0.1", 0), files) as site:
        Thread(target=site.serve_forever).start()
        yield f"http://127.0.0.1:{site.server_port}/"
        site.shutdown()


def test_a_newcomer_signs_in_to_an_app_that_uses_oauth4webapi(server, visit, example):
    ada = visit(server, "/games")
    status = ada.page.get_by_role("status")

    def begin(url=server.url):
        ada.page.goto(example)
        ada.page.get_by_label("Server").fill(url)
        ada.button("Sign in with Tailcut").click()
        expect(ada.page.get_by_role("heading")).to_have_text(f"Let {example[7:-1]} play for you?")

    begin(server.url.replace("127.0.0.1", "localhost"))
    ada.button("Cancel").click()
    ada.page.wait_for_url(example)
    expect(status).to_have_text("The player said no.")
    begin()
    expect(ada.page.get_by_role("main")).to_contain_text("It cannot rename or erase you")
    expect(ada.page.get_by_role("main")).to_contain_text("enter and host tournaments")
    ada.button("Allow").click()
    ada.give_name("Ada")
    ada.page.wait_for_url(example)
    expect(status).to_have_text("Signed in as Ada.")
    ada.button("Sign out").click()
    expect(status).to_have_text("Signed out.")
    begin()
    ada.button("Allow").click()
    ada.page.wait_for_url(example)
    expect(status).to_have_text("Signed in as Ada.")

    ada.go("/games").open_settings()
    apps = ada.region("Connected apps").get_by_role("listitem")
    expect(apps).to_contain_text([example[7:-1]])
    expect(apps).to_have_count(1)
    ada.button("Disconnect").click()
    ada.confirm("Disconnect")
    expect(apps).to_have_count(0)


def test_the_consent_page_stays_put_shows_text_as_text_and_cannot_be_framed(server, visit, example):
    ada = visit(server, "/games", player=server.register(), screen=PHONE)
    main, page = ada.page.get_by_role("main"), f"{server.url}/oauth/authorize?"
    for changes, shown, buttons in [
        ({"client_id": HOSTILE}, HOSTILE, ["Cancel", "Allow"]),
        ({"redirect_uri": f"https://{'w' * 60}.example/"}, "w" * 60, ["Cancel", "Allow"]),
        ({"code_challenge_method": "plain"}, "S256", ["Back to bot.example:8443"]),
        ({"redirect_uri": "javascript:alert(1)"}, "Give a redirect_uri", []),
    ]:
        ada.page.goto(page + query(**changes))
        expect(main).to_contain_text(shown)
        expect(main.get_by_role("button")).to_have_text(buttons)
        assert ada.fits_screen()
    ada.page.goto(example)
    with ada.page.expect_console_message(lambda it: "frame-ancestors" in it.text):
        ada.page.set_content(f'<iframe src="{page}{query()}"></iframe>')
    ada.excuse("status of 400|frame-ancestors|localStorage")


def test_connect_an_app_gives_a_code_for_play(server, visit):
    ada = visit(server, "/games", player=server.register())
    ada.open_settings()
    ada.button("Connect an app").click()
    trade = {"code": ada.page.locator(".code").text_content(), "label": HOSTILE}
    app = server.client(
        Client(None, None, server.spectator.post("/v1/tokens", trade).json()["token"])
    )
    assert app.post("/v1/me/recovery").json()["code"] == "insufficient_scope"
    expect(ada.page.get_by_role("dialog").last).to_contain_text(f"{HOSTILE} can now play as you.")
    ada.confirm("Done")
    expect(ada.region("Connected apps")).to_contain_text(HOSTILE)


def test_every_device_is_warned_when_one_has_lost_the_recovery_code(server, visit):
    player = server.register()
    player.post("/v1/me/recovery")
    token = player.ok("POST", "/v1/me/tokens", json={"label": "Phone"})["token"]
    phone = visit(server, "/games", player=server.client(Client(None, player.id, token)))
    phone.open_settings()
    phone.button("Get a recovery code").click()
    phone.button("I have lost it").click()
    expect(phone.page.get_by_role("dialog").last).to_contain_text("Come back here in 7 days")
    laptop = visit(server, "/games", player=player)
    expect(laptop.page.locator("#warning")).to_contain_text("can replace it in 7 days")
    laptop.open_settings()
    expect(laptop.region("Devices").get_by_role("listitem").last).to_contain_text("Can replace")
    laptop.button("Sign out").click()
    laptop.confirm("Sign out")
    expect(laptop.page.locator("#warning")).to_be_empty()
    phone.excuse("status of 40[13]")
