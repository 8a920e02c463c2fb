"""The form for a table, and the room in which it fills."""

from playwright.sync_api import expect

from tests.browser.visitor import PHONE, address_of


def test_options_follow_the_seats_until_they_are_chosen(server, visit):
    ada = visit(server, "/new/dragons_tail", player=server.register(), screen=PHONE)
    dragons = ada.page.get_by_role("spinbutton", name="Dragons Fewer")
    ada.page.get_by_role("radio", name="10").check()
    expect(dragons).to_have_value("4")
    dragons.fill("3")
    ada.page.get_by_role("radio", name="3").check()
    ada.button("Create the table").click()
    assert dragons.evaluate("field => field.validity.rangeOverflow")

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


def test_the_form_keeps_what_is_typed_and_allows_only_what_can_be_played(server, visit):
    ada = visit(server, "/new/snoozer", player=server.register())
    target = ada.page.get_by_label("Target")
    for key in ("Home", "Delete", "2"):
        target.press(key)
    expect(ada.page.get_by_label("Keep point cards")).to_be_disabled()
    full_deal = ada.page.get_by_role("switch", name="Full deal All")
    full_deal.check()
    ada.page.get_by_label("Keep point cards").check()
    full_deal.uncheck()
    ada.page.get_by_role("radio", name="6").check()
    ada.page.get_by_label("Seat 6").select_option("me")
    ada.page.get_by_role("radio", name="5").check()
    expect(ada.page.get_by_label("Teams")).to_be_disabled()
    ada.page.get_by_label("Practice seed").fill("x")
    ada.button("Create the table").click()

    terms = ada.page.get_by_role("group", name="About this table")
    expect(terms.get_by_role("listitem")).to_have_text(
        ["Not rated", "Practice", "1 day a turn", "Target: 200"]
    )
    expect(terms).to_contain_text("called off in 24 hours")
    assert [seat["name"] for seat in ada.game()["seats"]] == [None] * 4 + ["Ada"]
    ada.page.go_back()
    expect(target).to_have_value("200")
    expect(ada.page.get_by_label("Seat 5")).to_have_value("me")


def test_calling_a_table_off_asks_first(server, visit):
    player = server.register()
    game = player.create("snoozer", ["me", "open", "open", "open"])
    ada = visit(server, address_of(game), player=player)
    expect(ada.page.get_by_text("Rated", exact=True)).to_be_visible()
    ada.button("Call it off").click()
    assert player.game(game)["status"] == "waiting"
    ada.confirm("Call it off")
    expect(ada.page.get_by_text("This table was called off.")).to_be_visible()


def test_a_seat_that_has_just_gone_is_explained_without_the_apis_numbers(server, visit):
    host, quicker = server.register("Host"), server.register("Bo")
    game = host.create("snoozer", ["me", "open", "open", "bot"])
    ada = visit(server, address_of(game), player=server.register())

    def overtake(route):
        quicker.join(game, seat=1)
        route.continue_()

    ada.page.route("**/join", overtake, times=1)
    ada.button("Sit here").first.click()
    expect(ada.page.locator("#toasts")).to_have_text("Somebody else got that seat first.")
    ada.excuse("status of 409")
