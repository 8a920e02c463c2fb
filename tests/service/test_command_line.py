"""What all the commands share: paths, servers' addresses, network settings and exit codes."""

import os
import shutil
import subprocess
import threading
from http.server import BaseHTTPRequestHandler, HTTPServer

import click
import pytest

from tailcut_service.cli import main, verify
from tailcut_service.cli.paths import UserPath
from tailcut_service.remote.client import Remote
from tailcut_service.store.errors import StoreError
from tailcut_service.store.store import Store
from tailcut_service.transparency.keys import load_signer, new_signer, read_key
from tests.servers import TAILCUT
from tests.service.archives import as_lines, run
from tests.service.past import ordinary

GAME = as_lines(ordinary(1, "dragons_tail", ["bot"] * 3).export())


@pytest.fixture
def home(tmp_path, monkeypatch):
    """A home folder, with the commands run from an empty folder beside it."""
    for name in ("home", "work"):
        (tmp_path / name).mkdir()
    monkeypatch.setenv("HOME", str(tmp_path / "home"))
    monkeypatch.chdir(tmp_path / "work")
    return tmp_path / "home"


@pytest.fixture(autouse=True)
def _no_proxy_settings(monkeypatch):
    for name in [it for it in os.environ if it.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)


@pytest.fixture(scope="module")
def moved():
    """The URL of a web server that redirects every request to the same path under /cards."""

    class Redirect(BaseHTTPRequestHandler):
        def do_GET(self):
            self.send_response(308)
            self.send_header("Location", f"/cards{self.path}")
            self.end_headers()

        def log_message(self, *_):
            pass

    with HTTPServer(("127.0.0.1", 0), Redirect) as web:
        threading.Thread(target=web.serve_forever, args=[0.01], daemon=True).start()
        yield f"http://127.0.0.1:{web.server_port}"
        web.shutdown()


def test_a_tilde_is_the_home_folder_in_every_path(home, server):
    (home / "games").write_text(GAME)
    (home / "mine.py").write_text("def choose(game): return game['legal_actions'][0]")
    (home / "receipt").write_text("Not one.")
    with Store(str(home / "my.db")) as store:
        load_signer(store, None, None)
    for arguments in (
        "import ~/games --database=~/my.db",
        "verify ~/games",
        "replay ~/games",
        "key move ~/key --database=~/my.db",
        f"monitor {server.url} --state=~/watch",
        "simulate dragons_tail --games 1 --bots=~/mine.py --database=~/my.db",
    ):
        done = run(*arguments.split())
        assert done.exit_code == 0, done.output
    assert "not a signed note" in run("verify", "~/games", "--receipt=~/receipt").stderr
    assert (home / "key").is_file() and (home / "watch/monitor.db").is_file()
    assert not os.listdir()  # noqa: PTH208


def test_a_dataset_is_read_where_it_was_written(home):
    pytest.importorskip("duckdb")
    (home / "count.sql").write_text("SELECT count(*) AS n FROM games")
    assert run("dataset", "~/out", "-", stdin=GAME).exit_code == 0
    assert run("query", "~/out", "--file=~/count.sql").stdout.split() == ["n", "-", "1"]
    assert (home / "out/games").is_dir()


def test_every_path_argument_has_the_one_type():
    def parameters(command):
        yield from command.params
        if isinstance(command, click.Group):
            context = click.Context(command)
            for name in command.list_commands(context):
                yield from parameters(command.get_command(context, name))

    paths = [
        it
        for it in parameters(main)
        if isinstance(it.type, click.Path | click.File) or it.name in ("database", "files")
    ]
    assert paths and [it.name for it in paths if not isinstance(it.type, UserPath)] == []


def test_a_file_whose_name_begins_with_a_tilde_is_still_found(home):
    (home.with_name("work") / "~$games").write_text(GAME)
    assert run("verify", "~$games").exit_code == 0


def test_a_monitor_keeps_the_folder_that_an_earlier_release_misplaced(home, server):
    assert run("monitor", server.url, "--state=./~/watch").exit_code == 0
    done = run("monitor", server.url, "--state=~/watch")
    assert (done.exit_code, "Using ./~/watch" in done.stderr) == (0, True)
    assert not (home / "watch").exists()
    shutil.move("./~/watch", home)
    assert run("monitor", server.url, "--state=~/watch").stderr == ""


@pytest.mark.parametrize(
    "page", ["/", "/#/games", "#/games/g_1?seat=2", "/docs", "/docs#/Games", "/v1/", "/v1/log?x=1"]
)
def test_an_address_may_be_pasted_from_the_browser(server, page):
    assert Remote(server.url + page).get("/log", dict)["key"]


@pytest.mark.parametrize("url", ["http://docs", "http://log", "https://example.test/v1/cards"])
def test_the_rest_of_an_address_is_kept(url):
    assert Remote(url).url == url


def test_a_redirect_gives_the_new_address(moved, tmp_path):
    done = run("monitor", moved, "--state", tmp_path)
    assert (done.exit_code, f"redirects to {moved}/cards. " in done.stderr) == (2, True)


@pytest.mark.parametrize(
    ("settings", "cause"),
    [
        ({"ALL_PROXY": "socks5://{}"}, "SOCKS proxy"),
        ({"HTTP_PROXY": "ftp://ada:secret@{}"}, "proxy settings in HTTP_PROXY"),
        ({"HTTP_PROXY": "http://{}", "NO_PROXY": "fd00::/8"}, "no IPv6 network in NO_PROXY"),
        ({"SSL_CERT_FILE": "absent.pem"}, "SSL_CERT_FILE=absent.pem: No such file"),
        ({"SSL_CERT_FILE": __file__}, "SSL_CERT_FILE="),
    ],
)
def test_a_bad_network_setting_is_named_and_is_no_finding(server, moved, tmp_path, settings, cause):
    settings = {name: it.format(moved.removeprefix("http://")) for name, it in settings.items()}
    done = run("monitor", server.url, "--state", tmp_path, **settings)
    assert (done.exit_code, cause in done.stderr, "secret" in done.stderr) == (2, True, False)
    done = run("bot", "random", "--server", server.url, TAILCUT_TOKEN="x", **settings)
    assert cause in done.stderr


def test_a_proxy_is_used_and_settings_that_do_not_apply_are_no_obstacle(server, moved, tmp_path):
    watch = ["monitor", server.url, "--state", tmp_path]
    assert "redirects" in run(*watch, HTTP_PROXY=moved).stderr
    assert run(*watch, NO_PROXY="fd00::/8").exit_code == 0
    socks = moved.replace("http", "socks5")
    assert run(*watch, ALL_PROXY=socks, NO_PROXY="fd00::/8,127.0.0.1").exit_code == 0


@pytest.mark.parametrize(
    ("error", "status", "said"),
    [(KeyError("bug"), 70, "KeyError: 'bug'"), (KeyboardInterrupt(), 130, "Aborted!")],
)
def test_a_command_that_does_not_finish_gives_no_verdict(monkeypatch, error, status, said):
    def fail(*_):
        raise error

    monkeypatch.setattr(verify, "audit", fail)
    done = run("verify", stdin=GAME, may_crash=True)
    assert (done.exit_code, said in done.stderr) == (status, True)


def test_a_reader_that_has_gone_is_no_verdict():
    ours, theirs = os.pipe()
    os.close(ours)
    done = subprocess.run(
        [*TAILCUT, "verify"], input=GAME.encode(), stdout=theirs, stderr=subprocess.PIPE
    )
    os.close(theirs)
    assert (done.returncode, done.stderr) == (141, b"")


@pytest.mark.parametrize("encoding", ["utf-16", "utf-16-le"])
def test_a_key_saved_as_utf_16_is_refused_for_that(tmp_path, encoding):
    (file := tmp_path / "key").write_text(new_signer(None).secret(), encoding)
    with pytest.raises(StoreError, match="UTF-8"):
        read_key(file)


def test_a_hand_may_have_semicolons_between_its_cards(server):
    explored = server.spectator.get("/v1/stats/snoozer/hands?cards=AH;KH;9H;JK;4S;2C")
    assert explored.json()["cards"] == ["AH", "KH", "9H", "JK", "4S", "2C"]
    short = server.spectator.get("/v1/stats/snoozer/hands?cards=AH;KH;9H")
    assert "Give 6 cards" in short.json()["detail"]


def test_a_draw_that_cannot_be_fetched_does_not_get_the_exit_code_of_a_false_one(
    new_database, start_server
):
    server = start_server(new_database("sqlite"))
    done = run("tournament", "check", f"tn_{'a' * 20}", "--server", server.url)
    assert (done.exit_code, "no tournament with that id" in done.stderr) == (2, True)
