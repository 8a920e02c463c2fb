"""A bot's own record of a game, against a server that changes what it is sent or shows."""

import json
from contextlib import closing

import pytest

from tailcut_service.remote.client import Remote
from tailcut_service.simulation.bot_records import RecordKeeper
from tailcut_service.simulation.bot_turns import BuiltInBot, Visitor
from tests.client import path_of
from tests.programs import eventually
from tests.released.code import FORMAT_2, check_out
from tests.servers import clean_environment, tailcut
from tests.service.archives import as_lines, run
from tests.transparency.impostor import Impostor
from tests.transparency.watched import GAMES

ONE_ROUND = {"max_rounds": 1}
ALONE = {"ruleset": "snoozer", "seats": 4, "options": ONE_ROUND, "bots_after": 0}


class Scene:
    """A bot that reaches the shared server through a cheat."""

    def __init__(self, cheat, remote, player, folder):
        self.cheat, self.remote, self.player, self.folder = cheat, remote, player, folder
        self.said = []
        self.restart()

    def restart(self):
        keeper = RecordKeeper(self.remote, self.player.id, self.folder, self.said.append)
        self.bot = Visitor(self.remote, self.player.id, BuiltInBot(), pytest.fail, keeper)

    def invite(self, ruleset="snoozer", others=("bot",) * 3, options=ONE_ROUND):
        return self.player.create(ruleset, [self.player.id, *others], options=options)

    def play(self, game):
        eventually(lambda: self.bot.visit(game["id"], accept=True).involvement == "finished")
        (record,) = self.folder.glob(f"{game['id']}.*.json")
        export = self.player.read(path_of(game, "export"))
        return run("verify", "--record", record, stdin=as_lines(export))


@pytest.fixture
def scene(server, tmp_path):
    player = server.register()
    with Impostor(server) as cheat, closing(Remote(cheat.url, token=player.token)) as remote:
        yield Scene(cheat, remote, player, tmp_path / "records")


def swap_entropy(path, body):
    if "entropy" in body:
        body["entropy"] = "worst_of_3000"


@pytest.mark.parametrize(
    ("ruleset", "options"), [("snoozer", ONE_ROUND | {"full_deal": True}), ("dragons_tail", {})]
)
def test_an_honest_game_agrees_with_the_record(scene, ruleset, options):
    done = scene.play(scene.invite(ruleset, options=options))
    assert (done.exit_code, scene.said) == (0, []), done.output
    assert "so nobody chose the deals" in done.stdout
    (record,) = scene.folder.iterdir()
    assert json.loads(record.read_text())["start_proof"].startswith("c2sp.org/tlog-proof")
    assert run("verify", "--record", record, stdin=as_lines(GAMES[0].export())).exit_code == 1


@pytest.mark.parametrize("change", ["join", "leave"])
def test_a_seat_that_changes_after_the_bot_has_joined_has_the_last_word(scene, change):
    other, game = scene.cheat.behind.register(), scene.invite(others=["open", "open", "bot"])
    if change == "leave":
        other.join(game, entropy="one_of_two_deals")
    scene.bot.visit(game["id"], accept=True)
    other.ok("POST", path_of(game, change), json={})
    scene.player.ok("POST", path_of(game, "start"))
    if change == "join":
        other.ok("POST", path_of(game, "leave"))
    done = scene.play(game)
    assert (done.exit_code, "others came or went after" in done.stdout) == (0, True), done.output


def test_other_entropy_is_caught_at_once_and_offline(scene):
    scene.cheat.on_request = swap_entropy
    game = scene.invite(others=["open", "bot", "bot"])
    assert scene.bot.visit(game["id"], accept=True).involvement == "waiting"
    assert "the game has 'worst_of_3000' in its place" in scene.said[0]
    scene.player.ok("POST", path_of(game, "start"))
    scene.restart()
    done = scene.play(game)
    assert (done.exit_code, "'worst_of_3000'" in done.stdout) == (1, True)


@pytest.mark.parametrize(
    ("field", "caught"), [("commitment", "its seed was changed"), ("hash", "you were shown")]
)
def test_a_table_that_is_changed_after_it_was_read(scene, field, caught):
    def show_another(path, game):
        if game.get("status") == "waiting":
            game[field] = "0" * 64

    scene.cheat.on_reply = show_another
    done = scene.play(scene.invite())
    assert (done.exit_code, caught in done.stdout, caught in scene.said[0]) == (1, True, True)


def test_other_cards_than_were_shown(scene):
    def hide_a_card(path, game):
        if game.get("view") and not game["legal_actions"] and len(game["view"]["hands"][0]) > 1:
            game["view"]["hands"][0].pop()

    other = scene.cheat.behind.register()
    game = scene.invite(others=[other.id, "bot", "bot"])
    other.join(game, entropy="")
    scene.cheat.on_reply = hide_a_card
    scene.bot.visit(game["id"], accept=True)
    other.ok("POST", path_of(game, "leave"))
    scene.cheat.on_reply = lambda path, body: None
    done = scene.play(game)
    assert (done.exit_code, "and the game gives you" in done.stdout) == (1, True)
    assert "and the game gives you" in scene.said[0]


def test_a_move_in_the_players_name(scene):
    def choose_another(path, body):
        if path.endswith("/actions"):
            others = [it for it in scene.player.game(game)["legal_actions"] if it != body]
            if others:
                body.clear()
                body.update(others[0])

    scene.cheat.on_request, game = choose_another, scene.invite()
    done = scene.play(game)
    for told in (done.stdout, " ".join(scene.said)):
        assert "that you sent and the server accepted" in told and "in your name" in told
    assert done.exit_code == 1


def test_a_start_that_is_not_proved(scene):
    game = scene.invite()
    scene.cheat.replies[path_of(game, "start-proof")] = 500, {}, b""
    scene.play(game)
    assert "has not proved that it logged the start" in scene.said[0]


def test_matchmaking_entropy_counts_only_where_it_seats_the_bot(scene):
    done = scene.play({"id": scene.bot.queue(ALONE).game})
    assert (done.exit_code, "before you read the commitment" in done.stdout) == (0, True)
    waiting = ALONE | {"bots_after": None, "turn_seconds": 977}
    table = scene.player.ok("POST", "/v1/matchmaking", json=waiting | {"entropy": "earlier"})
    scene.restart()
    assert (scene.bot.queue(waiting).game, scene.said) == (table["id"], [])
    scene.player.ok("POST", path_of(table, "leave"))


def test_the_command_says_what_differs_and_exits_with_1(scene):
    scene.cheat.on_request = swap_entropy
    flags = "random --match snoozer --option max_rounds=1 --bots-after 0 --games 1 --records"
    environment = clean_environment(token=scene.player.token, server=scene.cheat.url)
    done = tailcut("bot", *flags.split(), scene.folder, env=environment)
    assert (done.returncode, "DIFFERS from what this bot sent" in done.stderr) == (1, True)
    assert len(list(scene.folder.glob("g_*.json"))) == 1


def test_a_released_server_still_gives_the_bot_a_game(new_database, start_server, tmp_path):
    old = start_server(new_database("sqlite"), program=[*check_out(FORMAT_2, tmp_path), "serve"])
    player = old.register()
    with closing(Remote(old.url, token=player.token)) as remote:
        scene = Scene(None, remote, player, tmp_path / "records")
        assert scene.play({"id": scene.bot.queue(ALONE).game}).exit_code == 0
    assert ["older release" in it for it in scene.said] == [True] * 3


@pytest.mark.parametrize(
    ("text", "cause"),
    [("", "empty"), ("{}", "format"), ('{"format": "tailcut-record/1"}', "missing required field")],
)
def test_a_file_that_is_no_record(tmp_path, text, cause):
    (file := tmp_path / "record").write_text(text)
    done = run("verify", "--record", file, stdin=as_lines(GAMES[0].export()))
    assert (done.exit_code, cause in done.stderr) == (2, True)
