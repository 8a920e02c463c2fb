"""Looking back at an ended game."""

import json
import re

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of, spoken


@pytest.fixture(scope="module")
def snoozer(server):
    player = server.register()
    return player.play_out(player.create(options={"max_rounds": 2}, seed="replay"))


def versions_of(server, game, event_type):
    records = server.spectator.events(game)
    return [record["version"] for record in records if record["event"]["type"] == event_type]


def at(version):
    return re.compile(rf"\?at={version}&")


def test_a_link_opens_one_moment_through_one_seats_eyes(server, visit, snoozer):
    version = versions_of(server, snoozer, "CardPlayed")[6]
    view = server.spectator.game(snoozer, version=version, viewer="all")["view"]
    reader = visit(server, f"{address_of(snoozer)}?at={version}&viewer=2")
    expect(reader.page.locator(".trick .card")).to_have_count(3)
    assert reader.cards(".trick") == [spoken(played["card"]) for played in view["trick"]]
    assert sorted(reader.cards(".hand")) == sorted(map(spoken, view["hands"][2]))
    face_up = reader.page.locator(".ring .seat .chip")
    expect(face_up).to_have_count(0)

    reader.page.get_by_label("Whose view").select_option(label="All cards")
    expect(face_up).to_have_count(sum(map(len, view["hands"][1:])))
    expect(reader.page).to_have_url(re.compile(rf"\?at={version}&viewer=all$"))


def test_keys_slider_rounds_and_autoplay_move_through_the_game(server, visit, snoozer):
    first_deal, second_deal = versions_of(server, snoozer, "Dealt")
    reader = visit(server, address_of(snoozer))
    expect(reader.page.locator(".hand .card")).to_have_count(6)
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        reader.page.keyboard.press(key)
    expect(reader.page).to_have_url(at(first_deal + 1))

    reader.page.get_by_label("Round", exact=True).select_option(label="Round 2")
    expect(reader.page).to_have_url(at(second_deal))
    reader.page.get_by_label("Moment").fill(str(snoozer["version"] - first_deal - 5))
    expect(reader.page).to_have_url(at(snoozer["version"] - 5))
    reader.button("Autoplay").click()
    expect(reader.page).to_have_url(at(snoozer["version"]))

    totals = [str(total).replace("-", "\u2212") for total in snoozer["view"]["totals"]]
    expect(reader.region("How it went").locator("figcaption b")).to_have_text(totals)


def test_the_audit_is_shown_and_the_export_downloads(server, visit):
    player = server.register()
    game = player.play_out(player.create("dragons_tail", ["me", "bot", "bot"], seed="replay"))
    reader = visit(server, f"{address_of(game)}?at={game['version']}", screen=PHONE)
    checks = player.read(f"/v1/games/{game['id']}/audit")["checks"]
    expect(reader.region("Audit")).to_contain_text(f"All {len(checks)} checks passed")
    stock = game["view"]["stock_size"]
    expect(reader.region("How it went")).to_contain_text(f"Stock{stock}Tail")
    assert reader.fits_screen()

    with reader.page.expect_download() as download:
        reader.page.get_by_role("link", name="Download the export").click()
    saved = json.loads(download.value.path().read_bytes())
    assert saved == player.read(f"/v1/games/{game['id']}/export")
