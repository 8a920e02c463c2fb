"""Finding a game."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of
from tests.client import path_of
from tests.programs import eventually
from tests.service.archives import run


def test_the_lobby_leads_to_my_turns_my_invitations_and_open_tables(server, visit):
    player, host = server.register(), server.register("Host")
    my_turn = player.game(player.create(), wait=20)
    invited = host.create("dragons_tail", ["me", player.id], visibility="unlisted")
    open_table = host.create("dragons_tail", ["me", "open"])
    ada = visit(server, player=player, screen=PHONE)

    due = ada.region("Waiting for you").get_by_role("link")
    expect(due).to_have_count(2)
    links = [link.get_attribute("href") for link in due.all()]
    assert links == [f"#{address_of(my_turn)}", f"#{address_of(invited)}"]
    assert ada.fits_screen()

    ada.region("Open tables").locator(f'[href$="{open_table["id"]}"]').click()
    ada.button("Sit here").click()
    expect(ada.page.locator(".beast")).to_be_visible()
    joined = [
        it["event"] for it in player.events(open_table) if it["event"].get("player") == player.id
    ]
    assert len(joined[0]["entropy"]) == 32


def test_the_lobby_hears_of_invitations_and_of_a_table_that_is_called_off(server, visit):
    player, host = server.register(), server.register("Host")
    ada = visit(server, player=player)
    ada.button("Find a game").first.wait_for()
    unwanted, dropped = (host.create("dragons_tail", ["me", player.id]) for _ in range(2))
    due = ada.region("Waiting for you").get_by_role("listitem")
    expect(due).to_have_count(2)

    host.post(path_of(dropped, "cancel"))
    expect(ada.region("Called off").get_by_role("link")).to_have_attribute(
        "href", f"#{address_of(dropped)}"
    )
    ada.button("Dismiss").click()
    expect(ada.region("Called off")).to_have_count(0)
    ada.button("Decline").click()
    ada.confirm("Decline")
    expect(due).to_have_count(0)
    assert host.game(unwanted)["seats"][1]["reserved_for"] is None


def test_your_tables_has_all_that_are_unfinished_and_none_that_were_left(server, visit):
    player, other = server.register(), server.register("Bo")
    hosted = player.create("dragons_tail", ["open", "open"])
    left = other.join(player.create("dragons_tail", ["me", "open"]))
    player.post(path_of(left, "leave"))
    for _ in range(55):
        player.post(path_of(player.create("dragons_tail", ["me", "open"]), "cancel"))
    newer = [player.create("dragons_tail", ["me", "open"]) for _ in range(6)]
    ada = visit(server, player=player)
    tables = ada.region("Your tables").get_by_role("link")
    expect(tables).to_have_count(5)
    ada.button("Show all 7").click()
    links = [link.get_attribute("href") for link in tables.all()]
    assert links == [f"#{address_of(game)}" for game in [*reversed(newer), hosted]]


def test_an_open_tab_keeps_its_place_in_the_queue_and_a_closed_one_does_not(
    new_database, start_server, clock, visit
):
    server = start_server(new_database("sqlite"), clock=clock)
    ada = visit(server, player=server.register())
    ada.region("Snoozer").get_by_role("button", name="Find a game").click()
    expect(ada.page.get_by_text("If you close this tab, your seat is freed.")).to_be_visible()
    game = ada.game()
    with ada.page.expect_response("**/v1/matchmaking") as again:
        ada.page.reload()
    assert again.value.json()["id"] == game["id"]
    ada.page.close()
    clock.advance(21)
    eventually(lambda: server.spectator.game(game)["status"] == "cancelled")


def test_the_rules_dialog_shows_the_servers_text_for_the_table(server, visit):
    player = server.register()
    ada = visit(server, address_of(player.create(options={"target": 47})), player=player)
    ada.button("Rules").click()
    rules = ada.page.get_by_role("dialog")
    expect(rules).to_contain_text("The first side to reach 47 wins.")
    expect(rules.get_by_role("cell").last).to_have_text("15")
    expect(rules.get_by_role("listitem")).to_have_count(5)
    assert not {"*", "#", "|"}.intersection(rules.inner_text())


def test_two_who_look_for_a_game_find_each_other(server, visit):
    ada, bo = (visit(server, player=server.register(name)) for name in ("Ada", "Bo"))
    for visitor in (ada, bo):
        visitor.region("Snoozer").get_by_role("button", name="Find a game").click()
    expect(ada.page.get_by_text("Waiting for 2 more players.")).to_be_visible()
    expect(bo.page.get_by_text("Bots take the empty seats in")).to_be_visible()
    assert ada.game()["id"] == bo.game()["id"]
    assert not ada.button("Start with bots").count()
    for visitor in (ada, bo):
        visitor.button("Stop looking").click()
    expect(ada.page.get_by_text("This table was called off.")).to_be_visible()


def test_the_lobby_says_when_it_is_out_of_date(server, visit):
    ada = visit(server, player=server.register())
    ada.button("Find a game").first.wait_for()
    ada.page.route("**/v1/**", lambda route: route.abort())
    expect(ada.page.get_by_text("Connection lost")).to_be_visible()
    ada.page.unroute("**/v1/**")
    expect(ada.page.get_by_text("Connection lost")).to_have_count(0)
    ada.excuse("net::ERR_")


def test_back_returns_to_the_same_place_in_a_list(server, visit):
    player = server.register()
    games = [player.create("dragons_tail", ["me", "open"]) for _ in range(30)]
    assert run("abort", games[0]["id"], "--database", server.database).exit_code == 0
    ada = visit(server, f"/games?player={player.id}", screen=PHONE)
    ada.button("Show more").click()
    oldest = ada.page.locator(f'[href$="{games[0]["id"]}"]')
    expect(oldest).to_contain_text("Aborted by the operator")
    oldest.click()
    expect(ada.page.get_by_text("operator closed this table")).to_be_visible()
    ada.page.go_back()
    expect(oldest).to_be_in_viewport()


def test_a_wrong_address_leads_back_to_the_lobby(server, visit):
    lost = visit(server)
    for address in (
        "/games/g_missing",
        "/new/chess",
        "/stats/chess",
        "/players/p_none",
        "/nowhere",
    ):
        lost.go(address)
        expect(lost.page.get_by_role("heading", name="Not found")).to_be_visible()
        expect(lost.page.locator("main p")).to_have_text(
            "There is nothing at this address. Check the link."
        )
        lost.page.get_by_role("link", name="Go to the lobby").click()
        expect(lost.button("Play against bots")).to_have_count(2)
    lost.excuse("status of 404")
