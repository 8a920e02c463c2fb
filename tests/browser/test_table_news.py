"""The live table says what has happened, in the reader's terms and to screen readers too."""

from playwright.sync_api import expect

from tests.browser.visitor import address_of, spoken, until


def test_leaving_a_game_against_bots_goes_straight_to_its_end(server, visit):
    player = server.register()
    game = player.create(seed="a", options={"max_rounds": 3})
    ada = visit(server, address_of(game), player=player, pace=100)
    ada.button("Leave").click()
    ada.confirm("Leave")

    expect(ada.page.get_by_text("You left, and a bot played your cards")).to_be_visible()
    expect(ada.region("Result")).to_be_visible()
    assert "you" not in ada.page.locator(".felt").inner_text().lower()
    assert "you" not in ada.region("Result").inner_text().lower()


def test_a_rename_reaches_an_open_table(server, visit):
    player, other = server.register(), server.register("Bo")
    game = other.join(player.create("snoozer", ["me", "open", "bot", "bot"]))
    ada = visit(server, player=player)
    ada.page.clock.install()
    ada.go(address_of(game))
    expect(ada.page.get_by_role("log")).to_contain_text("Bo takes seat 2.")

    ada.open_settings()
    ada.page.get_by_label("Your name").fill("Adelaide")
    ada.button("Rename").click()
    expect(ada.page.locator(".near .seat-name")).to_contain_text("Adelaide")
    other.ok("PATCH", "/v1/me", json={"name": "Cy"})
    ada.page.clock.fast_forward(15_000)
    expect(ada.page.locator(".ring .seat-name").first).to_contain_text("Cy")
    assert {"Adelaide takes seat 1.", "Cy takes seat 2."} < set(ada.story())


def test_a_player_reads_we_and_they_and_a_spectator_names(server, visit):
    player = server.register()
    game = player.create("snoozer", ["bot", "me", "bot", "bot"], seed="a")
    game = until(player, game, lambda it: it["view"]["round"] == 2)
    they, we = (str(it).replace("-", "\u2212") for it in game["view"]["totals"])
    assert we != they
    ada = visit(server, address_of(game), player=player)
    sheet = ada.region("Score sheet")
    expect(sheet.get_by_role("columnheader")).to_have_text(["Contract", "We", "They"])
    assert [it.split()[-1] for it in sheet.get_by_role("cell").all_text_contents()] == [we, they]
    expect(ada.page.locator(".totals div").first).to_contain_text(f"We{we} pts")
    expect(visit(server, address_of(game)).page.locator(".totals dt").nth(1)).to_contain_text("Ada")


def test_turns_and_others_moves_are_announced(server, visit):
    player, other = server.register(), server.register("Bo")
    game = other.join(player.create("dragons_tail", ["me", "open"], seed="lesson 6"))
    dragon, peasant = (player, other) if game["turn"] == [0] else (other, player)
    name = "Ada" if dragon is player else "Bo"
    listener = visit(server, address_of(game), player=peasant)
    status = listener.page.locator(".prompt").get_by_role("status")
    expect(status).to_have_text(f"Waiting for {name}")
    announcer = listener.page.locator(".announcer[aria-live=polite]")
    expect(announcer).to_be_empty()

    lay = dragon.game(game)["legal_actions"][1]
    dragon.act(game, lay)
    expect(announcer).to_contain_text(f"{name} adds {spoken(lay['cards'][0])} to the tail.")
    expect(status).to_contain_text("Your turn")
