"""Several browsers at one table, and a network that cannot be relied on."""

from playwright.sync_api import expect

from tailcut_domain.messages import Pass
from tailcut_domain.registry import RULESETS
from tailcut_domain.table import seating
from tailcut_domain.table.clock import deadline
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.play import act
from tailcut_domain.table.records import later
from tailcut_service.runtime.clock import now
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write
from tests.browser.visitor import HOSTILE, PHONE, address_of, play

FAILED_REQUEST = r"net::ERR_"


def moves_of(player, game, seat=0):
    events = [record["event"] for record in player.events(game)]
    return [it for it in events if it.get("seat") == seat and it["type"] in ("Bid", "Passed")]


def test_two_browsers_share_a_link_play_and_play_again(server, visit):
    ada = visit(server, "/new/snoozer")
    ada.page.get_by_label("Seat 3").select_option("bot:random")
    ada.page.get_by_label("Seat 4").select_option("bot:heuristic")
    ada.page.get_by_label("Round limit").press("End")  # Driven Firefox's `fill` keeps the old 100.
    for _ in "00":
        ada.page.keyboard.press("Backspace")
    ada.button("Create the table").click()
    ada.give_name("Ada")
    link = ada.page.get_by_label("Send this link").input_value()
    guest = visit(server, link.split("#")[1], screen=PHONE)
    guest.button("Sit here").click()
    guest.give_name(HOSTILE)
    ada.page.locator(".hand .card").first.wait_for()
    guest.page.locator(".hand .card").first.wait_for()
    assert not set(ada.cards(".hand")) & set(guest.cards(".hand"))
    play(ada, guest)

    first = ada.game()
    assert first["outcome"]["reason"] == "round_limit"
    assert ada.page.locator(".seat-name").first.text_content() == HOSTILE
    assert sum(line.startswith(f"{HOSTILE} plays") for line in ada.story()) == 6
    assert ada.page.locator("main img").count() == 0
    assert guest.fits_screen()

    ada.button("Play again").click()
    expect(ada.page.get_by_text(f"Kept for {HOSTILE}")).to_be_visible()
    expect(guest.region("Result")).to_contain_text("Ada asked to play again.")
    guest.button("Play again").click()
    expect(ada.page.locator(".hand .card")).to_have_count(6)
    expect(guest.page).to_have_url(ada.page.url)
    second = ada.game()
    assert second["id"] != first["id"]
    assert [seat["player"] for seat in second["seats"]] == [it["player"] for it in first["seats"]]
    assert second["options"] == first["options"]
    assert not any(it.page.locator(".alarm").count() for it in (ada, guest))


def test_a_game_carries_on_across_a_server_restart(new_database, start_server, visit):
    server = start_server(new_database("sqlite"))
    player = server.register()
    game = player.create(options={"max_rounds": 1}, seed="restart")
    ada = visit(server, address_of(game), player=player)
    watcher = visit(server, address_of(game))
    play(ada, until=lambda: ada.region("Last trick").count())
    ada.await_turn()
    expect(watcher.region("Last trick")).to_be_visible()

    server.kill()
    expect(ada.page.get_by_text("Reconnecting")).to_be_visible()
    assert ada.click_something()
    server.start()
    play(ada, watcher)

    expect(ada.page.get_by_text("Reconnecting")).to_have_count(0)
    assert sum(" plays " in line for line in watcher.story()) == 24
    assert watcher.story() == ada.story()
    ada.excuse(FAILED_REQUEST)
    watcher.excuse(FAILED_REQUEST)


def test_a_game_that_ends_while_its_stream_is_down_stops_reconnecting(server, visit):
    player = server.register()
    game = player.game(player.create(options={"max_rounds": 1}, seed="keys"), wait=20)
    ada = visit(server, player=player)

    def reply_after_the_end(route):
        reply = route.fetch()
        player.play_out(game)
        route.fulfill(response=reply)

    ada.page.route("**/stream?*", lambda route: route.abort())
    ada.page.route("**/actions", reply_after_the_end)
    ada.go(address_of(game))
    expect(ada.page.get_by_text("Reconnecting")).to_be_visible()
    ada.button("Pass").click()
    play(ada)

    assert ada.page.get_by_text("Reconnecting").count() == 0
    ada.excuse(FAILED_REQUEST)


def test_a_move_whose_reply_is_lost_is_repeated_under_its_key_and_made_once(server, visit):
    player = server.register()
    game = player.game(player.create(seed="keys"), wait=20)
    ada = visit(server, address_of(game), player=player)

    def lose_reply(route):
        route.fetch()
        route.abort()

    ada.page.route("**/actions", lose_reply, times=1)
    with (
        ada.page.expect_response("**/actions") as repeat,
        ada.page.expect_request("**/actions") as first,
    ):
        ada.button("Pass").click()

    assert repeat.value.status == 200
    assert first.value.headers["if-match"] == f'"{game["version"]}"'
    assert first.value.headers["idempotency-key"] == repeat.value.request.headers["idempotency-key"]
    assert moves_of(player, game) == [{"type": "Passed", "seat": 0}]
    ada.excuse(FAILED_REQUEST)


def test_a_late_move_is_sent_again_only_within_the_same_turn(server, visit):
    players = [server.register(name) for name in ("Ada", "Bo", "Cy")]
    game = players[0].create("dragons_tail", ["me", "open", "open"], seed="late")
    for player in players[1:]:
        game = player.join(game)
    dragon = players[game["view"]["dragons"][0]]
    peasant = next(player for player in players if player is not dragon)
    tab = visit(server, address_of(game), player=dragon)

    def overtake_with(player, action):
        def overtake(route):
            player.act(game, action)
            route.continue_()

        tab.page.route("**/actions", overtake, times=1)
        tab.button("Pass").click()

    overtake_with(peasant, {"type": "surrender"})
    expect(tab.page.get_by_role("log")).to_contain_text(" passes.")

    other = next(player for player in players if player not in (dragon, peasant))
    other.act(game, {"type": "pass"})
    overtake_with(dragon, {"type": "pass"})
    expect(tab.page.get_by_text("The game moved on")).to_be_visible()
    assert len(moves_of(dragon, game, players.index(dragon))) == 2
    tab.excuse("status of 412")


def test_a_player_who_leaves_can_only_watch(server, visit):
    player, other = server.register(), server.register("Bo")
    game = other.join(player.create("snoozer", ["me", "open", "bot", "bot"]))
    ada = visit(server, address_of(game), player=player)
    ada.button("Leave").click()
    ada.confirm("Leave")

    expect(ada.page.get_by_text("You left. A bot plays your cards.")).to_be_visible()
    assert player.game(game)["seats"][0]["left"]
    assert not ada.click_something()
    expect(ada.page.locator(".near .tag").last).to_have_text("Left")


def missed_two_turns(server, away, present):
    """Stores a game that began two days ago, in which only `present` has moved in time."""
    draft = Draft.new_game(
        f"g_{away.id}",
        RULESETS.find("dragons_tail"),
        ["me", "open"],
        creator=away.id,
        seed=bytes(32),
        now=later(now(), -2 * 86_400 - 60),
    )
    draft.append(seating.join(draft.table, present.id, None, ""))
    while not draft.table.chairs[0].automated:
        if draft.table.turn == (0,):
            draft.now = deadline(draft.table)
            draft.run_clock()
        else:
            draft.append(act(draft.table, 1, Pass(), draft.seed))
    with Store(server.database) as store:
        store.log.append([Write.of(draft)])
    return {"id": draft.table.id}


def test_a_player_who_was_away_takes_the_seat_back(server, visit):
    player, other = server.register(), server.register("Bo")
    game = missed_two_turns(server, player, other)
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.get_by_role("log")).to_contain_text("A bot takes over from Ada.")
    ada.button("Take my seat back").click()
    expect(ada.page.get_by_role("log")).to_contain_text("Ada is back.")

    other.act(game, {"type": "pass"})
    expect(ada.page.get_by_role("status").filter(has_text="Your turn")).to_be_visible()
