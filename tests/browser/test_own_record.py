"""The browser's record of what it sent and saw, against a server that changes those things."""

import json
import os
import subprocess
import sysconfig

import pytest
from playwright.sync_api import expect

from tailcut_domain.messages import Move, as_json
from tailcut_domain.table.state import evolve, initial
from tests.browser.visitor import PHONE, address_of, play, until
from tests.client import path_of
from tests.projections.games import eventful

ONE_ROUND = {"max_rounds": 1}
OTHER_ENTROPY = "The server did not store the entropy that you sent"
_COMPARE = """async ([name, records, own]) => {
    const modules = ["proof/comparison.js", "games/index.js"];
    const beside = document.querySelector("script[type=module]").src;
    const [{ compare }, { rulesets }] = await Promise.all(
        modules.map((path) => import(new URL(path, beside))),
    );
    return compare(own, records, rulesets.get(name));
}"""


def alarm(visitor):
    return visitor.page.get_by_role("alert").filter(has_text="differs from what you sent and saw")


def change_requests(visitor, pattern, change):
    """The server acts on other JSON than the browser has sent."""

    def pass_on(route):
        is_write = route.request.method == "POST"
        route.continue_(post_data=change(route.request.post_data_json) if is_write else None)

    visitor.page.route(pattern, pass_on)


def swap_entropy(visitor, pattern):
    change_requests(visitor, pattern, lambda body: body | {"entropy": "worst_of_3000"})


def run_the_command(visitor, folder):
    """Download what the audit panel offers, and give its command to a shell."""
    audit = visitor.region("Audit")
    command = audit.locator("code.command").inner_text()
    for link in audit.get_by_role("link", name="Download").all():
        with visitor.page.expect_download() as download:
            link.click()
        download.value.save_as(folder / download.value.suggested_filename)
    environment = os.environ | {"PATH": sysconfig.get_path("scripts")}
    return subprocess.run(
        command, shell=True, cwd=folder, env=environment, capture_output=True, text=True
    )


def test_an_honest_game_passes_the_panels_command_and_a_rematch_has_entropy(
    server, visit, tmp_path
):
    ada = visit(server, player=server.register(), screen=PHONE)
    ada.region("Dragon\u2019s Tail").get_by_role("button", name="Play against bots").click()
    play(ada)
    game = ada.game()
    ada.page.get_by_role("link", name="Watch the replay").click()
    expect(ada.region("Audit")).to_contain_text("The game has the cards that you saw here")
    assert ada.fits_screen()
    done = run_the_command(ada, tmp_path)
    assert (done.returncode, done.stdout.count(" holds")) == (0, 2), done
    assert "whose log has it as entry" in done.stdout

    swap_entropy(ada, "**/rematch")
    ada.button("Play again").click()
    expect(alarm(ada)).to_contain_text(OTHER_ENTROPY)
    assert ada.game()["id"] != game["id"]


def test_other_entropy_is_told_at_once_in_the_replay_and_offline(server, visit, tmp_path):
    player = server.register()
    game = player.create(seats=[player.id, "bot", "bot", "bot"], options=ONE_ROUND)
    ada = visit(server, address_of(game), player=player)
    swap_entropy(ada, "**/join")
    ada.button("Sit here").click()
    expect(alarm(ada)).to_contain_text(OTHER_ENTROPY)

    player.ok("POST", path_of(game, "leave"))
    player.play_out(game)
    ada.page.reload()
    expect(ada.page.locator("main h1").first).to_have_text("This game fails its audit")
    expect(ada.region("Audit").get_by_role("listitem").first).to_contain_text(OTHER_ENTROPY)
    done = run_the_command(ada, tmp_path)
    assert (done.returncode, "the game has 'worst_of_3000'" in done.stdout) == (1, True), done
    ada.excuse("net::ERR_")


def test_other_entropy_in_matchmaking(server, visit):
    ada = visit(server, player=server.register())
    swap_entropy(ada, "**/matchmaking")
    ada.region("Snoozer").get_by_role("button", name="Find a game").click()
    expect(alarm(ada)).to_contain_text(OTHER_ENTROPY)
    ada.button("Stop looking").click()
    expect(ada.page.get_by_text("This table was called off.")).to_be_visible()


def test_an_unproved_start_other_cards_and_another_move(server, visit):
    player = server.register()
    game = player.create(options=ONE_ROUND, seed="keys")
    game = until(player, game, lambda it: len(it["view"]["tricks"]) > 2 and it["legal_actions"][1:])
    ada = visit(server, player=player)

    def show_a_card_more(route):
        shown = route.fetch().json()
        shown["view"]["hands"][0].append(game["view"]["hands"][0][0])
        route.fulfill(json=shown)

    ada.page.route(f"**/v1/games/{game['id']}", show_a_card_more, times=1)
    ada.page.route("**/start-proof", lambda route: route.fulfill(body="extra c3RhcnRlZA==\n"))
    change_requests(
        ada,
        "**/actions",
        lambda body: next((it for it in player.game(game)["legal_actions"] if it != body), body),
    )
    expect(alarm(ada.go(address_of(game)))).to_contain_text("start is in its public log")
    play(ada)
    for words in ("and the game gives you", "that you sent and the server accepted", "your name"):
        expect(alarm(ada)).to_contain_text(words)


def honest_record(game, player):
    """The record of a client that was shown every moment, and whose moves were all stored."""
    table, seen, sent = initial(game.id, game.ruleset, game.records[0]), [], []
    for record in game.records[1:]:
        seat, event = table.seat_of(player), record.event
        if isinstance(event, Move) and event.seat == seat and not table.bot_moves_for(seat):
            action = as_json(game.ruleset.action_of(event))
        else:
            is_leave = as_json(event) == {"type": "PlayerLeft", "seat": seat, "player": player}
            action = {"type": "leave"} if is_leave else None
        if action and seen:
            sent.append({"action": action, "after": table.version, "reached": record.version})
        if (table := evolve(table, record)).state is not None:
            hand = as_json(game.ruleset.view(table.state, seat))["hands"][seat]
            seen.append({"version": record.version, "hash": record.hash, "hand": hand})
    commitment = game.records[0].event.commitment
    return {"player": player, "commitment": commitment, "seen": seen, "sent": sent}


@pytest.fixture(scope="module")
def eventful_games():
    snoozer = [{}, {"full_deal": True}, {"full_deal": True, "keep_point_cards": True}]
    dragons_tail = [{}, {"jokers": True}, {"jokers": True, "dragons": 2}]
    return [
        *(eventful("snoozer", 4 + n % 2, n, max_rounds=4, **snoozer[n % 3]) for n in range(6)),
        *(eventful("dragons_tail", 5, n, **dragons_tail[n % 3]) for n in range(24)),
    ]


def test_nothing_that_honestly_happens_at_a_table_raises_the_alarm(server, visit, eventful_games):
    page = visit(server).page
    for game in eventful_games:
        for player in ("p_ada", "p_bo", "p_cy"):
            given = [game.ruleset.name, game.export()["records"], honest_record(game, player)]
            found = page.evaluate(f"(text) => ({_COMPARE})(JSON.parse(text))", json.dumps(given))
            agreed = {"differences": [], "doubt": False, "matched": len(given[2]["sent"])}
            assert found == agreed, (game.id, player)
