"""Leaderboards, figures and players' pages."""

import csv
import re

import pytest
from playwright.sync_api import expect

from tailcut_service.simulation.demo import fill_demo
from tailcut_service.store.store import Store
from tests.browser.visitor import HOSTILE, PHONE, spoken
from tests.servers import Server


@pytest.fixture(scope="module")
def played(new_database):
    database = new_database("sqlite")
    with Store(database) as store:
        fill_demo(store, games=12)
    with Server(database) as server:
        yield server


def percent(rate):
    return f"{int(rate * 100 + 0.5)}%"


def rows_of(region):
    return region.locator("tbody tr")


def test_each_figure_has_its_interval_and_size_and_leads_to_its_games(played, visit):
    reader = visit(played, "/stats")
    for title, subject, group, rate, size in [
        ("Dragon wins by table size", "dragons_tail", "seats", "dragon_win_rate", "games"),
        ("Snoozer: bids made", "snoozer", "bid", "made_rate", "rounds"),
    ]:
        items = played.spectator.items(f"/v1/stats/{subject}", group_by=group)
        rows = rows_of(reader.region(title))
        expect(rows.get_by_role("rowheader")).to_have_text([str(it[group]) for it in items])
        expect(rows.locator("b")).to_have_text([percent(it[rate]) for it in items])
        expect(rows.get_by_role("link")).to_have_text(
            [f"{it[size]} {size.title()}" for it in items]
        )
        low, high = percent(items[0][f"{rate}_low"]), percent(items[0][f"{rate}_high"])
        expect(rows.first.get_by_role("img")).to_have_accessible_name(
            f"95% interval {low} to {high}"
        )

    rows.first.get_by_role("link").click()
    replays = reader.page.get_by_role("link", name="Replay")
    expect(replays).to_have_count(items[0]["rounds"])
    replays.first.click()
    expect(reader.page.locator(".hand .card")).to_have_count(6)


def test_the_leaderboard_leads_to_a_players_rating_history(played, visit):
    player = played.register(HOSTILE)
    for _ in range(10):  # A rated game takes no seed, and one that is over too soon is not rated.
        player.play_out(player.create("dragons_tail", ["me", "bot", "bot"]))
        board = player.items("/v1/leaderboard", ruleset="dragons_tail")
        own = next((it for it in board if it["player"] == player.id), None)
        if own and own["rated_games"] == 3:
            break
    reader = visit(played, "/stats", screen=PHONE)
    names = reader.region("Dragon\u2019s Tail leaderboard").locator("a.player")
    established = [standing["name"] for standing in board if not standing["provisional"]]
    expect(names).to_have_text(established)
    assert HOSTILE not in established
    reader.page.get_by_label("Leaderboards").select_option("true")
    expect(names).to_have_text([standing["name"] for standing in board])
    assert reader.fits_screen()

    names.filter(has_text=HOSTILE).click()
    expect(reader.page.get_by_role("heading", level=1)).to_have_text(HOSTILE)
    record = reader.region("Dragon\u2019s Tail")
    expect(record).to_contain_text(f"{own['rating']:.1f}provisional".replace("-", "\u2212"))
    # A game that was no contest is in the history too.
    history = player.items("/v1/players/me/ratings", ruleset="dragons_tail")
    assert len(record.locator("polyline").get_attribute("points").split()) == len(history) >= 3
    expect(reader.region("Latest games").get_by_role("link")).to_have_count(own["games"])
    assert reader.page.locator("main img").count() == 0
    assert reader.fits_screen()


def test_a_player_is_found_by_the_start_of_a_name(played, visit):
    played.register("Zoë Quist")
    reader = visit(played, "/stats")
    reader.page.get_by_label("Start of a name").fill("zoë q")
    reader.button("Search").click()
    reader.region("Find a player").get_by_role("link", name="Zoë Quist").click()
    expect(reader.page.get_by_role("heading", level=1)).to_have_text("Zoë Quist")
    assert reader.page.get_by_role("link", name="Write your own").get_attribute("href") == "/docs"


def test_picking_a_hand_shows_what_like_hands_took_and_leads_to_their_games(played, visit):
    fact, *_ = played.spectator.items("/v1/stats/snoozer/facts", teams=True, full_deal=False)
    then = played.spectator.game({"id": fact["game"]}, version=fact["version"] - 31, viewer="all")
    hand = then["view"]["hands"][fact["bidder"]]
    reply = played.spectator.read("/v1/stats/snoozer/hands", cards=",".join(hand), teams=True)
    best = max(
        (it for it in reply["suits"] if it["hands"]),
        key=lambda it: (len(re.findall(r"\w+", it["holding"])), it["mean_points"]),
    )
    reader = visit(played, "/stats", screen=PHONE)
    reader.page.get_by_role("link", name="Explore Snoozer hands").click()
    for card in hand:
        expect(reader.region("Like hands")).to_contain_text("Pick")
        reader.button(spoken(card)).click()
    like = reader.region("Like hands")
    expect(like.locator(".bars a")).to_have_count(len(best["points"]))
    assert reader.fits_screen()

    leads = played.spectator.items("/v1/stats/snoozer", group_by="lead", teams=True)
    expect(rows_of(reader.region("Bids made, by opening lead"))).to_have_count(len(leads))
    assert rows_of(reader.region("Games won, by partner")).count()
    with reader.page.expect_download() as saved:
        reader.region("Games won, by partner").get_by_text("Download as CSV").click()
    assert saved.value.path().read_bytes().startswith(b"\xef\xbb\xbfpartner,partner_name,")

    reader.page.reload()
    like.get_by_role("link", name="like hand").click()
    expect(reader.page.get_by_role("link", name="Replay")).to_have_count(best["hands"])

    expect(reader.page.locator(".badge")).to_contain_text(["In teams", "Six cards dealt", "Trumps"])
    reader.page.locator(f'[href*="{fact["game"]}?round={fact["round"]}&"]').click()
    expect(reader.page.locator(".hand .card")).to_have_count(6)
    assert set(reader.cards(".hand")) == set(map(spoken, hand))


def test_the_explorer_leads_to_a_hand_with_data_and_opens_on_a_suit_that_has_some(played, visit):
    reader = visit(played, "/hands")
    reader.button("Try a hand that has been played").click()
    expect(reader.region("Like hands").get_by_role("link", name="like hand")).to_be_visible()

    facts = played.spectator.items("/v1/stats/snoozer/facts", teams=True, full_deal=False)
    short = min((it["holding"].split("-") for it in facts), key=len)
    small = iter("234")
    hearts = [it if it == "JK" else f"{next(small) if it == 'x' else it}H" for it in short]
    # No bidder has held these spades, which outnumber the hearts.
    cards = [*hearts, "2S", "3S", "4S", "6S", "7S"][:6]
    assert len(hearts) < 3
    reader.go(f"/hands?cards={','.join(cards)}")
    expect(reader.region("Like hands")).to_contain_text("Hearts as trumps")


def test_filters_are_shown_in_plain_words(played, visit):
    player = played.register("Bo").id
    reader = visit(played)
    for address, words in {
        "/stats/snoozer?holding=A-JK-x-x&points_won_min=7&lead=T&bots=false": [
            "Trumps held: the Ace, the joker and 2 others",
            "Took at least 7 points",
            "Led the 10",
            "People only",
        ],
        f"/stats/results?opponent={player}&partner=null": ["Against Bo", "No partner"],
        f"/games?winner={player}&seats=4": ["Won by Bo", "4 seats"],
    }.items():
        expect(reader.go(address).page.locator(".badge")).to_have_text(words)


def test_the_partners_file_has_the_rows_on_the_screen(played, visit):
    player = played.register()
    for teams in (True, False):
        player.play_out(player.create(options={"max_rounds": 1, "teams": teams}))
    reader = visit(played, "/hands", player=player)
    partners = reader.region("Your games, by partner")
    expect(partners.get_by_role("rowheader")).to_have_text(["Heuristic bot", "No partner"])
    with reader.page.expect_download() as saved:
        partners.get_by_text("Download as CSV").click()
    lines = csv.DictReader(saved.value.path().read_text("utf-8-sig").splitlines())
    assert sorted(it["partner_name"] for it in lines) == ["", "Heuristic bot"]
    assert saved.value.suggested_filename.startswith("results-")
