"""Games played by clicking."""

import pytest
from playwright.sync_api import expect

from tests.browser.visitor import CORNER, PHONE, address_of, play, spoken
from tests.service.tables import types

BOTS = ["bot"] * 3
ONE_ROUND = {"max_rounds": 1}


def test_a_newcomer_plays_dragons_tail_after_two_clicks_and_to_the_end(server, visit):
    ada = visit(server)
    ada.region("Dragon\u2019s Tail").get_by_role("button", name="Play against bots").click()
    ada.give_name("Ada")
    play(ada)

    game = ada.game()
    assert game["status"] == "finished"
    assert [seat["name"] for seat in game["seats"]] == ["Ada"] + ["Heuristic bot"] * 3
    won = 0 in game["outcome"]["winners"]
    assert ada.region("Result").inner_text().startswith("You") == won
    assert ada.cards(".tail") == [spoken(card) for card in game["view"]["tail"]]


def test_snoozer_is_played_to_the_end_on_a_phone(server, visit):
    player = server.register()
    options = ONE_ROUND | {"full_deal": True}
    game = player.create("snoozer", ["me", *BOTS], options=options, seed="phone")
    ada = visit(server, address_of(game), player=player, screen=PHONE)
    ada.page.get_by_role("slider", name="Points").fill("35")
    ada.button("Higher").click()
    ada.button("Bid 36").click()
    ada.page.locator(".choices button:has(.token)").first.click()
    # Trumps are sorted first, and the bidder has to keep one.
    for place in range(1, 8):
        ada.page.locator("button.held.legal").nth(place).click(position=CORNER)
    assert ada.fits_screen()
    ada.page.get_by_role("button", name="Discard 7, keep").click()
    play(ada)

    events = [record["event"] for record in player.events(game)]
    own = [event for event in events if event.get("seat") == 0]
    assert [event["points"] for event in own if event["type"] == "Bid"] == [36]
    assert len(next(event for event in own if event["type"] == "Discarded")["cards"]) == 7
    totals = [str(total).replace("-", "\u2212") for total in player.game(game)["view"]["totals"]]
    cells = ada.region("Score sheet").get_by_role("cell").all_text_contents()
    assert [cell.split()[-1] for cell in cells] == totals


def test_exactly_the_legal_cards_are_offered_and_the_keyboard_plays_one(server, visit):
    player = server.register()
    game = player.create(seed="keys")
    while True:
        game = player.game(game, wait=20)
        legal = [action["card"] for action in game["legal_actions"] if "card" in action]
        if 0 < len(legal) < len(game["view"]["hands"][0]):
            break
        player.act(game, game["legal_actions"][0])
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()

    offered = ada.cards('.held[aria-disabled="false"]')
    assert sorted(offered) == sorted(map(spoken, legal))
    assert sorted(ada.cards(".hand")) == sorted(map(spoken, game["view"]["hands"][0]))
    assert set(ada.cards(".ring .seat")) == {"face-down card"}
    assert ada.page.title().startswith("Your turn")

    ada.button("Leave").focus()
    ada.page.keyboard.press("Tab")
    ada.page.keyboard.press("Enter")
    played = player.events(game, after=game["version"], wait=20)[0]["event"]
    assert spoken(played["card"]) == offered[0]
    expect(ada.page.locator(".prompt-line")).to_be_focused()


def test_bots_moves_are_shown_one_at_a_time(server, visit):
    player = server.register()
    game = player.create("snoozer", ["me", "bot", "bot", "open"], seed="s1")
    ada = visit(server, address_of(game), player=player, pace=1)
    ada.button("Start with bots").wait_for()
    ada.button("Start with bots").click(trial=True)
    ada.page.clock.install(time=0)
    ada.page.clock.pause_at(60)
    ada.button("Start with bots").click()
    expect(ada.page.get_by_role("log")).to_contain_text("The cards are dealt.")
    bids = player.game(game, wait=20)["view"]["bids"]
    assert len(bids) >= 2
    assert ada.story()[-1] == "The cards are dealt."

    lengths = {len(ada.story())}
    while not ada.page.locator(".prompt.yours").count():
        ada.page.clock.run_for(300)
        lengths.add(len(ada.story()))
    assert len(lengths) == len(bids) + 1


@pytest.mark.parametrize(
    ("seed", "kind", "buttons", "event"),
    [
        ("s5", "grow", ["Cheat: lay"], "TailGrown"),
        ("s1", "give", ["Give to"], "CardGiven"),
        ("s6", "reshuffle", ["Reshuffle", "Mine"], "PileReshuffled"),
    ],
)
def test_cheats_gifts_and_reshuffles(server, visit, seed, kind, buttons, event):
    def wanted(action):
        return action["type"] == kind and (kind != "grow" or len(action["cards"]) > 1)

    player = server.register()
    game = player.create("dragons_tail", ["me", *BOTS], seed=seed)
    while not any(map(wanted, (game := player.game(game, wait=20))["legal_actions"])):
        player.act(game, {"type": "pass"})
    action = next(filter(wanted, game["legal_actions"]))
    card = action.get("card") or action.get("cards", ["JK"])[-1]
    ada = visit(server, address_of(game), player=player)
    ada.tap_card(card)
    for name in buttons:
        ada.page.get_by_role("button", name=name).click()

    made = player.events(game, after=game["version"], wait=20)[0]["event"]
    assert made["type"] == event
    assert all(made[name] == action[name] for name in action.keys() - {"type"})


def test_surrender_asks_first(server, visit):
    player = server.register()
    game = player.create("dragons_tail", ["me", *BOTS], seed="a")
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()
    ada.button("Surrender").click()
    ada.button("Go back").click()
    expect(ada.page.get_by_role("dialog")).to_have_count(0)
    assert "Surrendered" not in types(player.events(game))

    ada.button("Surrender").click()
    ada.confirm("Surrender")
    expect(ada.region("Result")).to_be_visible()
    assert player.game(game)["view"]["surrendered"] == [0]


@pytest.mark.parametrize(("seats", "teams"), [(4, True), (4, False), (5, False), (7, False)])
def test_a_long_name_never_pushes_a_score_out_of_sight(server, visit, seats, teams):
    player = server.register("Alexandria Montgomery")
    options = {"teams": teams, "max_rounds": 10, "failed_bid": "lose_bid"}
    game = player.create(
        "snoozer", ["me", *["bot:random"] * (seats - 1)], options=options, seed="wide"
    )
    player.play_out(game)
    ada = visit(server, address_of(game), player=player)
    ada.page.get_by_role("slider").press("End")
    sheet = ada.page.locator(".score-sheet")
    expect(sheet.locator("tbody tr")).not_to_have_count(0)
    assert sheet.evaluate("box => box.scrollWidth <= box.clientWidth")
