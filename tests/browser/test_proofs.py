"""What the browser checks for itself."""

from types import SimpleNamespace

from playwright.sync_api import expect

from tests.browser.visitor import PLAIN_HOST, address_of, play, until
from tests.client import path_of
from tests.service.archives import run
from tests.transparency.operator import cut_short, sql


def play_the_last_trick(server, visit, host="127.0.0.1"):
    player = server.register()
    game = player.create(options={"max_rounds": 1}, seed="a", visibility="unlisted")
    until(player, game, lambda it: len(it["view"]["tricks"]) == 5)
    site = SimpleNamespace(url=server.url.replace("127.0.0.1", host))
    ada = visit(site, address_of(game), player=player)
    play(ada)
    return ada, player.game(game)


def test_the_browser_checks_the_log_and_its_own_receipts(server, visit):
    ada, _ = play_the_last_trick(server, visit)
    ada.page.get_by_role("link", name="Watch the replay").click()
    audit = ada.region("Audit")
    expect(audit.locator(".passed")).to_have_count(4)
    expect(audit).to_contain_text("The server has signed this game, as entry")
    expect(audit).to_contain_text("agrees with the 1 signed receipt")


def test_on_plain_http_the_browser_says_what_it_cannot_check_and_the_files_still_do(server, visit):
    ada, _ = play_the_last_trick(server, visit, PLAIN_HOST)
    assert not ada.page.evaluate("isSecureContext")
    assert not ada.page.locator(".alarm").count()
    ada.page.get_by_role("link", name="Watch the replay").click()
    audit = ada.region("Audit")
    expect(audit.locator(".passed")).to_contain_text("The game has the cards")
    expect(audit).to_contain_text("a page served over HTTPS")
    export, receipt, record = (
        download(ada, f"Download {it}") for it in ("the export", "your receipt", "your record")
    )
    key = server.spectator.read("/v1/log")["key"]
    expect(audit.locator(".command")).to_contain_text(key)
    done = run("verify", export, "--receipt", receipt, "--record", record, "--key", key)
    assert done.exit_code == 0, done.output


def download(visitor, link):
    with visitor.page.expect_download() as started:
        visitor.page.get_by_role("link", name=link).click()
    return started.value.path()


def test_a_rewritten_game_is_caught_and_the_downloads_prove_it(new_database, start_server, visit):
    server = start_server(new_database("sqlite"))
    ada, game = play_the_last_trick(server, visit)
    key = server.spectator.read("/v1/log")["key"]
    server.kill()
    cut_short(server.database, game["id"], cards=4)
    for table in ("tree_entries", "tree_tiles"):
        sql(server.database, f"DELETE FROM {table}")
    sql(server.database, "UPDATE tree_head SET size = 0")
    sql(server.database, "DELETE FROM tracking WHERE application_name = 'public_log'")
    assert server.start().spectator.read(path_of(game, "audit"))["valid"]

    ada.page.get_by_role("link", name="Watch the replay").click()
    expect(ada.page.locator("main h1").first).to_have_text("This game fails its audit")
    expect(ada.region("Audit")).to_contain_text("the game was rewritten")
    saved = [download(ada, it) for it in ("Download the export", "Download your receipt")]
    done = run("verify", saved[0], "--receipt", saved[1], "--key", key)
    assert (done.exit_code, "prove that to anybody" in done.stdout) == (1, True)
    ada.excuse("net::ERR_")
