"""What the table teaches: the lesson, hints, and why a card cannot be played."""

import pytest
from playwright.sync_api import expect

from tailcut_domain.snoozer.tricks import PACK, POINTS
from tests.browser.test_phones import SCREENS, boxes, in_sight
from tests.browser.visitor import address_of, play, spoken, until

BOTS = ["bot"] * 3


def advice(visitor):
    return visitor.page.locator(".advice")


@pytest.mark.parametrize(
    ("title", "taught"),
    [
        (
            "Snoozer",
            ["Bid how many", "Trumps beat", "Everybody plays", "You took", "Play the suit"],
        ),
        ("Dragon\u2019s Tail", ["You are a Peasant", "Peasants cut"]),
    ],
)
def test_a_lesson_explains_each_kind_of_decision_once(server, visit, title, taught):
    ada = visit(server, screen=SCREENS[1])
    ada.button(f"Learn to play {title}").click()
    ada.give_name("Ada")
    ada.await_turn()
    expect(ada.page.get_by_role("timer")).to_have_count(0)
    sentences = []

    def note_the_sentence():
        ada.page.locator(".prompt.yours, .result").wait_for()
        if not ada.page.locator(".picked").count():
            sentences.extend(ada.page.locator(".teaching").all_text_contents())
            assert all(in_sight(box, SCREENS[1]) for box in boxes(ada, ".teaching"))
        return ada.sees_result()

    play(ada, until=note_the_sentence)
    assert sentences[0].startswith(taught[0])
    assert len(sentences) == len(set(sentences))
    assert all(any(it.startswith(start) for it in sentences) for start in taught)
    game = ada.game()
    assert (game["practice"], game["visibility"]) == (True, "unlisted")


def test_a_hint_names_the_best_move_in_practice_games_only(server, visit):
    player = server.register()
    game = player.game(player.create(seed="lesson 22", options={"max_rounds": 1}), wait=20)
    player.act(game, {"type": "bid", "points": 3})
    player.act(game, {"type": "call_trump", "suit": "D"})
    ada = visit(server, address_of(game), player=player, screen=SCREENS[2])
    ada.await_turn()
    hand = boxes(ada, ".held")
    refusal = {"status": 500, "json": {"code": "internal"}}
    ada.page.route("**/hint", lambda route: route.fulfill(**refusal), times=1)
    ada.await_guard()
    ada.button("Hint").click()
    with ada.page.expect_response(lambda it: it.url.endswith("/hint") and it.ok) as reply:
        ada.button("Try again").click()
    ada.excuse("status of 500")
    best = reply.value.json()["actions"][0]
    expect(advice(ada)).to_contain_text("Your chance of winning is then about")
    assert ada.cards(".hinted") == [spoken(best["action"]["card"])]
    assert boxes(ada, ".held") == hand
    ada.tap_card(best["action"]["card"])
    expect(advice(ada)).to_be_empty()

    ada.go(address_of(player.create()))
    expect(ada.page.locator(".prompt.yours")).to_contain_text("Your bid")
    expect(ada.button("Hint")).to_have_count(0)


def test_a_greyed_card_says_why_and_makes_no_move(server, visit):
    player = server.register()
    game = player.game(player.create(seed="lesson 22"), wait=20)
    player.act(game, {"type": "bid", "points": 3})
    game = player.act(game, {"type": "call_trump", "suit": "D"})
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.locator(".prompt-line")).to_have_text("Your lead. It must be a trump.")
    expect(advice(ada)).to_be_empty()
    hand = boxes(ada, ".held")
    ada.tap_card("7C")

    expect(advice(ada)).to_contain_text("must be a trump, and diamonds are trumps")
    assert advice(ada).get_by_role("img").count() == len(game["legal_actions"])
    assert boxes(ada, ".held") == hand
    assert player.game(game)["version"] == game["version"]
    assert '"sent":[]' in ada.page.evaluate("localStorage['tailcut.records']")
    ada.tap_card("AD")
    expect(advice(ada)).to_be_empty()
    ada.excuse("status of 422")


def test_a_question_about_a_card_never_becomes_a_move(server, visit):
    player = server.register()
    game = player.game(player.create(seed="lesson 22"), wait=20)
    player.act(game, {"type": "bid", "points": 3})
    player.act(game, {"type": "call_trump", "suit": "D"})
    ada = visit(server, player=player)
    # With its stream held, the page stays at a moment when the card is greyed.
    ada.page.route("**/stream*", lambda route: None)
    ada.go(address_of(game))
    ada.await_turn()

    player.act(game, {"type": "play", "card": "AD"})
    assert {"type": "play", "card": "7C"} in player.game(game, wait=20)["legal_actions"]
    ada.tap_card("7C")
    expect(advice(ada)).to_contain_text("has just moved on")
    assert "7C" in player.game(game)["view"]["hands"][0]
    ada.excuse("status of 412")


def test_a_card_that_may_not_be_discarded_says_why(server, visit):
    player = server.register()
    game = player.create(options={"full_deal": True, "keep_point_cards": True}, seed="s1")
    player.act(game, player.game(game, wait=20)["legal_actions"][-1])
    game = until(player, game, lambda it: it["view"]["phase"] == "discard")
    view = game["view"]
    allowed = [action["cards"][0] for action in game["legal_actions"]]
    picked = sorted(allowed, key=view["discarding"]["keep_one_of"].__contains__)
    ada = visit(server, address_of(game), player=player)
    for card in picked[: view["discarding"]["most"]]:
        ada.tap_card(card)
    ada.tap_card(next(it for it in view["hands"][0] if it not in allowed))
    expect(advice(ada)).to_contain_text("scores points")
    ada.tap_card(picked[-1])
    expect(advice(ada)).to_contain_text("You must keep six cards")
    assert player.game(game)["view"]["hands"][0] == view["hands"][0]
    ada.excuse("status of 422")


def test_a_peasant_who_can_only_pass_is_told_why(server, visit):
    player = server.register()
    game = player.game(player.create("dragons_tail", ["me", *BOTS], seed="lesson 22"), wait=20)
    ada = visit(server, address_of(game), player=player)
    ada.await_turn()
    ada.tap_card("QS")
    expect(advice(ada)).to_contain_text("is worth 12. To cut K you need a card worth 13 or more")
    assert player.game(game)["version"] == game["version"]
    ada.excuse("status of 422")


def test_exactly_the_point_cards_are_marked(server, visit):
    player = server.register()
    game = player.create(options={"full_deal": True, "target": 77}, seed="s1")
    game = until(player, game, lambda it: it["view"]["phase"] == "discard")
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.locator(".felt .target dd")).to_have_text("77")
    points = POINTS[game["view"]["trump"]]
    held = {card: points[card] for card in game["view"]["hands"][0] if card in points}
    assert held
    assert sorted(ada.cards(".held:has(.points)")) == sorted(map(spoken, held))
    marks = """async (pack) => {
        const { markedCard } = await import("/static/games/snoozer/points.js");
        return pack.map((code) => markedCard(code, "H")[1]?.children?.[0] ?? 0);
    }"""
    assert ada.page.evaluate(marks, PACK) == [POINTS["H"].get(card, 0) for card in PACK]


def test_a_rounds_summary_gives_the_points_beside_the_bid(server, visit):
    player = server.register()
    game = player.play_out(player.create(options={"max_rounds": 6}, seed="a"))
    scored = [it for it in player.events(game) if it["event"]["type"] == "RoundScored"]
    reader = visit(server)
    for made, words in [(True, "and the team took"), (False, "but the team took only")]:
        record = next(it for it in scored if it["event"]["made"] == made)
        bid, won = record["event"]["bid"], record["event"]["won"][record["event"]["bidder"] % 2]
        reader.go(f"{address_of(game)}?at={record['version']}")
        expect(reader.page.locator(".centre-notice")).to_contain_text(f"bid {bid}{words} {won} p")
