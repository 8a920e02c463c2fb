"""Looking back at an ended game."""

import json
import re

import pytest
from msgspec.structs import replace
from playwright.sync_api import expect

from tailcut_domain.table.records import Record, link
from tests.browser.visitor import PHONE, address_of, spoken
from tests.programs import eventually
from tests.projections.games import eventful, first
from tests.service.archives import ruled, store_games, tamper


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


def test_a_voided_game_is_marked_in_its_list_and_replay(new_database, start_server, visit):
    server = start_server(new_database("sqlite"))
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 1}))
    ruled(server, "void", game["id"])
    eventually(lambda: any(it["voided"] for it in server.spectator.items("/v1/games")))
    reader = visit(server, "/games")
    reader.page.get_by_role("link").filter(has_text="Voided by the operator").click()
    expect(reader.page.locator(".table-heading")).to_contain_text("Voided by the operator")


def test_keys_slider_rounds_and_autoplay_move_through_the_game(server, visit, snoozer):
    first_deal, second_deal = versions_of(server, snoozer, "Dealt")
    reader = visit(server, address_of(snoozer))
    expect(reader.page.locator(".hand .card")).to_have_count(6)
    for key in ("ArrowRight", "ArrowRight", "ArrowLeft"):
        reader.page.keyboard.press(key)
    expect(reader.page).to_have_url(at(first_deal + 1))

    reader.page.get_by_label("Round", exact=True).select_option(label="Round 2")
    expect(reader.page).to_have_url(at(second_deal))
    rounds = reader.page.get_by_label("Round", exact=True)
    for back, shown in [(1, "2"), (2, "1")]:
        rounds.press("ArrowLeft")
        expect(reader.page).to_have_url(at(second_deal - back))
        expect(rounds.locator(":checked")).to_have_text(f"Round {shown}")
        expect(reader.page.locator(".standing dd").first).to_have_text(shown)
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
    assert saved == player.read(f"/v1/games/{game['id']}/export", proof="true") | {
        "proof": saved["proof"]
    }


def test_the_address_keeps_up_with_autoplay_and_never_undoes_a_link(server, visit, snoozer):
    reader = visit(server, address_of(snoozer))
    reader.button("Autoplay").click()
    seen = set()
    while reader.button("Pause").count() and len(seen) < 3:
        seen.add(reader.page.url)
    assert len(seen) == 3

    reader.page.evaluate("""() => {
        for (const _ of [1, 2]) document.querySelector('[aria-label="Step back"]').click();
        document.querySelector('nav [href="#/games"]').click();
        for (const late = performance.now() + 400; performance.now() < late; );
    }""")
    expect(reader.page.get_by_role("heading", name="Games")).to_be_visible()
    assert reader.page.url.endswith("#/games")


def test_the_chart_gives_the_stock_that_is_on_the_table(server, visit):
    player = server.register()
    game = player.play_out(player.create("dragons_tail", ["me", "bot", "bot"], seed="replay"))
    reader = visit(server, f"{address_of(game)}?at={versions_of(server, game, 'CardDrawn')[2]}")
    stock = reader.page.locator(".stock b").text_content()
    expect(reader.region("How it went")).to_contain_text(f"Stock{stock}Tail")
    expect(reader.page.locator(".seat-name").first).to_have_text("Wren")


def test_without_a_network_the_picker_still_names_the_cards_on_show(server, visit, snoozer):
    reader = visit(server, f"{address_of(snoozer)}?viewer=0")
    picker = reader.page.get_by_label("Whose view")
    picker.wait_for()
    reader.page.route("**/replay?*", lambda route: route.abort())
    picker.select_option("1")
    expect(reader.page.get_by_text("Connection lost")).to_be_visible()
    expect(picker).to_have_value("0")

    reader.page.unroute("**/replay?*")
    expect(picker).to_have_value("1")
    expect(reader.page.get_by_text("Connection lost")).to_have_count(0)
    reader.excuse("net::ERR_")


def test_a_failed_audit_comes_first(new_database, start_server, visit):
    database = new_database("sqlite")
    changed, forged = (eventful("snoozer", 4, number, max_rounds=1) for number in (1, 2))
    last, before = forged.records[-1], forged.records[-2]
    end = replace(last.event, winners=tuple({0, 1, 2, 3} - set(last.event.winners)) or (0,))
    chained = link(forged.seed, before.hash, last.version, last.at, end)
    forged.records[-1] = Record(last.version, last.at, end, chained)
    store_games(database, changed, forged)
    version = first(changed.export(), "CardPlayed")["version"]
    tamper(database, changed.id, version, lambda row: re.sub(rb'"card":"..', b'"card":"??', row))
    reader = visit(start_server(database), screen=PHONE)

    for game, words in ((changed, "A record was changed"), (forged, "or the result is wrong")):
        reader.go(f"/games/{game.id}")
        expect(reader.region("Audit").get_by_role("listitem").first).to_contain_text(words)
        expect(reader.page.locator(f'[download="{game.id}.json"]')).to_be_in_viewport()
        expect(reader.page.locator("main h1").first).to_have_text("This game fails its audit")
        assert not reader.sees_result()
    reader.go("/games")
    marked = reader.page.get_by_role("link").filter(has_text="Damaged")
    expect(marked).to_have_attribute("href", f"#/games/{changed.id}")
    reader.excuse("status of 500")


def test_dragons_tail_opens_on_the_deal_and_is_picked_by_turns(server, visit):
    player = server.register()
    game = player.play_out(player.create("dragons_tail", ["me", "bot", "bot"], seed="replay"))
    dealt = server.spectator.game(game, version=versions_of(server, game, "Dealt")[0])
    reader = visit(server, address_of(game))
    expect(reader.page.locator(".stock b")).to_have_text(str(dealt["view"]["stock_size"]))
    reader.page.get_by_label("Turn", exact=True).select_option(label="Turns 4\u20136")
    expect(reader.page).to_have_url(at(versions_of(server, game, "CardDrawn")[3]))
