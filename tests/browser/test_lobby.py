"""Finding a game, setting one up, and being somebody."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of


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


def test_options_follow_the_seats_until_they_are_chosen_and_a_bad_one_is_explained(server, visit):
    ada = visit(server, "/new/dragons_tail", player=server.register(), screen=PHONE)
    dragons = ada.page.get_by_role("spinbutton", name="Dragons Fewer")
    ada.page.get_by_role("radio", name="10").check()
    expect(dragons).to_have_value("4")
    dragons.fill("3")
    ada.page.get_by_role("radio", name="3").check()
    ada.button("Create the table").click()
    expect(ada.page.get_by_role("alert")).to_contain_text("must leave a Peasant")
    ada.excuse("status of 400")

    ada.page.get_by_role("radio", name="10").check()
    ada.page.get_by_label("Unlisted").check()
    ada.page.get_by_label("Time for a turn").select_option(label="5 minutes")
    ada.button("Create the table").click()
    ada.button("Start with bots").click()
    expect(ada.page.locator(".seat")).to_have_count(10)
    expect(ada.page.get_by_role("timer")).to_contain_text("4:")
    game = ada.game()
    assert (game["options"]["dragons"], game["options"]["decks"]) == (3, 2)
    assert (game["visibility"], game["turn_seconds"]) == ("unlisted", 300)
    assert ada.fits_screen()

    ada.button("Rules").click()
    expect(ada.page.get_by_role("dialog")).to_contain_text("As a Peasant")


def test_the_registration_key_is_asked_for_only_by_a_closed_server(
    new_database, start_server, visit
):
    server = start_server(new_database("sqlite"), registration_key="open sesame")
    ada = visit(server)
    ada.button("Play against bots").first.click()
    expect(ada.page.get_by_label("Registration key")).to_have_count(0)
    ada.give_name("Ada")
    for key in ("wrong", "open sesame"):
        expect(ada.page.get_by_role("dialog")).to_contain_text(
            "by invitation" if key == "wrong" else "not right"
        )
        ada.page.get_by_label("Registration key").fill(key)
        ada.button("Continue").click()
    assert ada.game()["seats"][0]["name"] == "Ada"
    ada.excuse("status of 401")


def test_a_player_renames_and_a_token_that_the_server_refuses_is_forgotten(server, visit):
    player = server.register()
    ada = visit(server, "/games", player=player)
    ada.page.get_by_role("button", name="Settings").click()
    ada.page.get_by_label("Your name").fill("Ада")
    ada.button("Rename").click()
    expect(ada.page.get_by_role("banner")).to_contain_text("Ада")
    assert player.read("/v1/me")["name"] == "Ада"

    assert player.request("DELETE", "/v1/me").is_success
    ada.page.get_by_role("navigation").get_by_role("link", name="Play").click()
    expect(ada.page.get_by_role("alert")).to_contain_text("no longer knows you")
    expect(ada.page.get_by_role("heading", name="Pull up a chair.")).to_be_visible()
    ada.excuse("status of 401")


def test_a_wrong_address_leads_back_to_the_lobby(server, visit):
    lost = visit(server)
    for address in ("/games/g_missing", "/new/chess", "/stats/chess", "/nowhere"):
        lost.go(address)
        expect(lost.page.get_by_role("heading", name="Not found")).to_be_visible()
        lost.page.get_by_role("link", name="Go to the lobby").click()
        expect(lost.button("Play against bots")).to_have_count(2)
    lost.excuse("status of 404")
