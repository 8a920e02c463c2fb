"""`tailcut bot`."""

import re
import signal
import subprocess
from contextlib import ExitStack, closing

import pytest

from tailcut_service.remote.client import Remote
from tailcut_service.simulation import online
from tailcut_service.simulation.bot_records import RecordKeeper
from tailcut_service.simulation.bot_turns import BuiltInBot, Visitor
from tests.client import path_of
from tests.observing import scrape
from tests.programs import eventually
from tests.released.code import FORMAT_2, FORMAT_3, check_out
from tests.servers import TAILCUT, clean_environment, tailcut
from tests.service.contests import DUEL, Club
from tests.service.test_arena import BOTS

ONE_ROUND = {"max_rounds": 1}
LONG = {"max_rounds": 30, "target": 500}


@pytest.fixture
def start_bot(tmp_path):
    (tmp_path / "mybot.py").write_text(BOTS)
    with ExitStack() as running:

        def start(server, player, arguments):
            process = subprocess.Popen(
                [*TAILCUT, "bot", "--server", server.url, *arguments.split()],
                env=clean_environment(token=player.token),
                cwd=tmp_path,
                stdout=subprocess.PIPE,
                stderr=subprocess.STDOUT,
                text=True,
            )
            running.enter_context(process)
            running.callback(process.kill)
            return process

        yield start


def ended(process, status=0):
    output = process.communicate(timeout=120)[0]
    assert process.returncode == status, output
    return output


def games_of(player, **filters):
    return player.items("/v1/games", player="me", **filters)


def test_it_accepts_invitations_up_to_its_number_of_games(server, start_bot):
    host, guest = server.register(), server.register()

    def invite(ruleset, **options):
        return host.create(ruleset, [guest.id, "bot", "bot", "bot"], options=options)

    host.ok("POST", path_of(invite("snoozer"), "cancel"))
    invite("snoozer", full_deal=True, **ONE_ROUND)
    bot = start_bot(server, guest, "mybot.py:sampling --games 5")
    for _ in range(5):
        invite("dragons_tail")
    assert "won of 5." in ended(bot)
    assert len(games_of(guest, status="finished")) == 5
    assert len(games_of(guest, status="waiting")) == 1


@pytest.mark.slow
def test_two_bots_meet_in_matchmaking(server, start_bot):
    players = server.register(), server.register()
    table = "--match dragons_tail --seats 2 --option max_turns=17 --games 3"
    bots = [
        start_bot(server, *it)
        for it in zip(players, (f"search {table}", f"mybot.py {table}"), strict=True)
    ]
    wins = sum(ended(bot).count("Won g_") for bot in bots)
    assert wins == 3 and [it["id"] for it in games_of(players[0])] == [
        it["id"] for it in games_of(players[1])
    ]


def test_it_outlasts_its_own_restart_the_servers_and_the_rate_limit(
    new_database, start_server, start_bot
):
    server = start_server(new_database("sqlite"), rate_limit=8)
    player, table = server.register(), "mybot.py --match snoozer --option max_rounds=2 --games 4"
    first = start_bot(server, player, f"{table} --bots-after 0")
    eventually(lambda: len(server.spectator.get("/v1/games").json().get("items", ())) == 4)
    first.kill()
    second = start_bot(server, player, f"{table} --bots-after 0")
    assert second.stdout.readline().startswith("Playing as Ada")
    server.restart()
    assert "won of 4." in ended(second)
    assert '"status":429' in server.output().replace(" ", "")


@pytest.mark.parametrize(
    ("function", "said"), [("raising", "ZeroDivisionError"), ("cheating", "chose {'type': 'play'")]
)
@pytest.mark.slow
def test_a_failing_bot_is_reported_and_keeps_nobody_waiting(server, start_bot, function, said):
    player = server.register()
    game = player.create(options=ONE_ROUND)
    output = ended(start_bot(server, player, f"mybot.py:{function} --games 1"), status=1)
    assert said in output and f"in {game['id']}, at version" in output
    assert player.game(game)["status"] == "finished"


@pytest.mark.slow
def test_mistakes_are_explained(server):
    token = server.register().token
    for arguments, settings, advice in (
        ("random", {}, "Set TAILCUT_TOKEN"),
        ("random", {"token": "wrong"}, "401"),
        ("clever", {"token": token}, "heuristic, random, search"),
        ("random --match poker", {"token": token}, "snoozer"),
    ):
        environment = clean_environment(**settings)
        done = tailcut("bot", "--server", server.url, *arguments.split(), env=environment)
        assert done.returncode and advice in done.stderr and "Traceback" not in done.stderr


def test_tables_that_never_start_or_move_do_not_keep_it_from_others(
    new_database, start_server, monkeypatch
):
    # The bot's threads poll for as long as their server lives.
    server = start_server(new_database("sqlite"))
    monkeypatch.setattr(online, "_QUIET_SECONDS", 0.5)
    stranger, friend, player = (server.register() for _ in range(3))
    stranger.create(seats=[player.id, "open", "open", "open"])
    stranger.create(seats=[player.id, "me", "bot", "bot"])
    wanted = friend.create(seats=[player.id, "bot", "bot", "bot"], options=ONE_ROUND)
    remote = Remote(server.url, token=player.token)
    keeper = RecordKeeper(remote, player.id, None, pytest.fail)
    visitor = Visitor(remote, player.id, BuiltInBot(), pytest.fail, keeper)
    bot = online.OnlineBot(remote, visitor, online.Appetite(games=1, at_once=1, match=None))
    with closing(bot.play()) as news:
        assert next(news).game == wanted["id"]


@pytest.mark.slow
def test_a_missed_turn_is_reported(server, start_bot):
    bot = start_bot(server, player := server.register(), "mybot.py")
    assert bot.stdout.readline().startswith("Playing as")
    host = server.register()
    game = host.create(seats=[player.id, "open", "bot", "bot"], turn_seconds=1)
    eventually(lambda: player.game(game)["you"] == 0)
    bot.send_signal(signal.SIGSTOP)
    host.ok("POST", path_of(game, "start"))
    eventually(lambda: "timed_out" in player.get("/v1/me/notices").text)
    bot.send_signal(signal.SIGCONT)
    assert bot.stdout.readline().startswith(f"Missed a turn in {game['id']}")


STUCK_ONCE = """
import os, time
def choose(game):
    if not os.path.exists("stuck"):
        os.mkdir("stuck")
        time.sleep(600)
    return game["legal_actions"][0]
"""


@pytest.mark.slow
def test_a_call_that_never_returns_is_named_and_every_game_goes_on(server, start_bot, tmp_path):
    (tmp_path / "stuck.py").write_text(STUCK_ONCE)
    host, player = server.register(), server.register()
    for _ in range(3):
        host.create(seats=[player.id, "bot", "bot", "bot"], options=ONE_ROUND, turn_seconds=6)
    output = ended(start_bot(server, player, "stuck.py --games 3"), status=1)
    assert len(re.findall(r"stuck.py in g_.* stopped .*/stuck.py, line 6, in choose", output)) == 1
    assert "won of 3." in output
    assert not any(it["seats"][0]["control"] == "bot" for it in map(player.game, games_of(player)))


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_a_bot_that_is_stopped_leaves_the_tables_that_have_not_started(server, start_bot, stop):
    host, player = server.register(), server.register()
    invited = host.create(seats=[player.id, "open", "bot", "bot"])
    table = {"ruleset": "dragons_tail", "seats": 2, "turn_seconds": 700 + stop, "bots_after": 60}
    match = f"--match dragons_tail --seats 2 --turn-seconds {table['turn_seconds']}"
    bot = start_bot(server, player, f"mybot.py {match}")
    eventually(lambda: len(games_of(player)) == 2 and player.game(invited)["you"] == 0)
    bot.send_signal(stop)
    assert "Stopped." in ended(bot)
    assert host.ok("POST", "/v1/matchmaking", json=table)["status"] == "waiting"
    seat = host.game(invited)["seats"][0]
    assert (seat["player"], seat["reserved_for"]) == (None, player.id)


def test_a_queued_bot_keeps_its_seat_gets_it_back_and_loses_it_when_killed(
    new_database, start_server, clock, start_bot
):
    server = start_server(new_database("sqlite"), clock=clock)
    player = server.register()
    player.post("/v1/me/recovery")
    player.ok("POST", "/v1/me/recovery/reset")  # Its notice is about no game.
    bot = start_bot(server, player, "mybot.py --match snoozer --bots-after 3600")

    def asked():
        return scrape(server.spectator).get("tailcut_requests_total find_game 200", 0)

    eventually(lambda: asked() >= 2)
    (first,) = games_of(player, status="waiting")
    clock.advance(60)
    eventually(lambda: [it for it in games_of(player, status="waiting") if it["id"] != first["id"]])
    bot.kill()
    assert ended(bot, -signal.SIGKILL).count("DIFFERS") == 0
    eventually(lambda: clock.advance(21) or not games_of(player, status="waiting"))
    assert server.spectator.items("/v1/games", status="playing") == []


@pytest.mark.parametrize(
    ("own", "others", "limit"),
    [(60, [], 54), (60, [60], 30), (86_400, [600, 60], 30), (60, [1], 10), (4, [60], 2)],
)
def test_how_long_a_call_may_take(own, others, limit):
    visitor = Visitor(None, "p_me", BuiltInBot(), pytest.fail, None)
    visitor._turn_seconds = {"g_own": own} | dict(enumerate(others))
    assert [visitor._is_overdue("g_own", limit + it) for it in (-0.1, 0.1)] == [False, True]


def test_it_enters_a_tournament_and_plays_to_the_end_beside_a_released_bot(
    server, start_bot, tmp_path
):
    club, ours = Club([server], 1, **DUEL), server.register()
    unwanted = server.register().create("dragons_tail", ["me", ours.id])
    bot = start_bot(server, ours, f"heuristic --tournament {server.url}/#/tournaments/{club.id}")
    old = [*check_out(FORMAT_2, tmp_path), "bot", "heuristic", "--server", server.url, "--games=2"]
    eventually(lambda: club.read()["entrant_count"] == 2)
    club.do("start")
    environment = clean_environment(token=club.entrants[0].token)
    played = subprocess.run(old, env=environment, capture_output=True, text=True, timeout=120)
    assert "of 2." in played.stdout, played.stderr
    assert re.search(r"won of 2\.\n.*Ranked [12] of 2, with a score of", ended(bot))
    assert [it["games"] for it in club.standings().values()] == [2, 2]
    assert ours.game(unwanted)["you"] is None
    assert "has ended" in ended(start_bot(server, ours, f"heuristic --tournament {club.id}"), 1)


def invite_to_a_fork(host, *guests):
    """The fork inherits more records than fit in a page of events."""
    game = host.play_out(host.create(seats=["bot:random"] * 4, options=LONG, seed="long"))
    seats = [*(guest.id for guest in guests), *["bot"] * (4 - len(guests))]
    return host.fork(game, game["version"] - 30, seats)


def test_it_plays_a_fork_and_finds_nothing_amiss(server, start_bot):
    guest = server.register()
    assert invite_to_a_fork(server.register(), guest)["version"] > 1_000
    assert "of 1." in ended(start_bot(server, guest, "search --games 1"))


@pytest.mark.parametrize("release", [FORMAT_2, FORMAT_3])
def test_a_released_bot_plays_a_fork_and_goes_on_to_its_next_game(server, release, tmp_path):
    host, guest = server.register(), server.register()
    game = host.play_out(host.create(options=ONE_ROUND))
    seats = [guest.id, "bot", "bot", "bot"]
    host.fork(game, 15, seats)
    host.create(seats=seats, options=ONE_ROUND)
    old = [*check_out(release, tmp_path), "bot", "heuristic", "--server", server.url]
    played = subprocess.run(
        [*old, "--games=2", "--at-once=1"],
        env=clean_environment(token=guest.token),
        capture_output=True,
        text=True,
        timeout=120,
    )
    assert "of 2." in played.stdout, played.stderr
    assert ("cannot check a fork" in played.stderr) == (release == FORMAT_3)
