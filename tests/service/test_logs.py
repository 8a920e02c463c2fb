import json
import logging
import re
import subprocess
import sys
from datetime import datetime

import pytest

from tailcut_service.runtime import logs
from tailcut_service.store.store import Store
from tests.client import Client, path_of, problem
from tests.observing import log_lines, logged
from tests.servers import Server
from tests.service.tables import in_turn, seated

PASSWORD = "database-password"


@pytest.fixture(scope="module")
def server(new_database):
    with Server(new_database("postgresql").replace("@", f":{PASSWORD}@")) as server:
        yield server


def test_a_request_is_one_json_line_with_the_id_that_the_client_got(server):
    game = server.register().create()
    response = server.spectator.get(path_of(game))
    line = logged(response, server)
    assert datetime.fromisoformat(line.pop("at")).tzinfo
    assert line.pop("ms") > 0
    assert line == {
        "level": "info",
        "message": "request",
        "pid": server.process.pid,
        "operation": "get_game",
        "status": 200,
        "address": "127.0.0.1",
        "id": game["id"],
        "request_id": response.headers["x-request-id"],
    }


@pytest.mark.parametrize(
    ("given", "kept"), [("a-1.B_2", True), ('"}{', False), ("a" * 65, False), (b"\xff", False)]
)
def test_a_clients_own_request_id_is_kept_if_it_is_plain(server, given, kept):
    response = server.spectator.request("GET", "/nowhere", headers={"X-Request-Id": given})
    assert (logged(response, server)["request_id"] == given) == kept


def test_no_secret_is_logged_or_counted(server, cluster):
    game, players = seated(server, seed="my-practice-seed")
    player, seen = in_turn(game, players)
    token, key = player.token, {"Idempotency-Key": "my-retry-key"}
    card = seen["view"]["hands"][seen["you"]][0]
    actions = path_of(game, "actions")
    assert player.post(actions, {"type": "play", "card": card}, headers=key).status_code == 422
    assert player.post(actions, {"type": card, token: 1}).status_code == 400
    assert player.post(actions, seen["legal_actions"][0], headers=key).is_success
    for path in (f"/v1/me?token={token}", f"/v1/games/{token}", f"/v1/players/{token}", token):
        assert player.get(path).status_code in (400, 404)
    assert server.client(Client(None, token=f"{token}x")).get("/v1/me").status_code == 401
    new_token = player.ok("POST", "/v1/me/token")["token"]
    with player.stream(game) as messages:
        next(messages)

    with Store(server.database) as store:
        seed = store.log.game(game["id"]).seed.hex()
        with store.database.transaction() as sql:
            # Reading this row raises an error whose text quotes the seed.
            damaged = f'{{"event": {{"type": "{seed}"}}}}'.encode()
            sql.run(
                "UPDATE stored_events SET state = ? "
                "WHERE originator_id = ? AND originator_version = 2",
                [damaged, game["id"]],
            )
    failure = player.get(path_of(game, "events"))
    assert problem(failure) == (500, "game_damaged")

    name = server.database.rpartition("/")[2]
    cluster.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS false")
    cluster.execute(
        f"SELECT pg_terminate_backend(pid, 9000) FROM pg_stat_activity WHERE datname = '{name}'"
    )
    outage = player.get("/v1/me")
    assert problem(outage) == (503, "unavailable")
    logged(outage, server)
    cluster.execute(f"ALTER DATABASE {name} ALLOW_CONNECTIONS true")
    server.wait_until_ready()

    bugs = [(it["error"], it.get("request_id")) for it in log_lines(server) if "stack" in it]
    assert ("ValidationError", failure.headers["x-request-id"]) in bugs
    assert any(name in line["message"] for line in log_lines(server))
    shown = server.output() + server.spectator.get("/metrics").text
    for secret in (token, new_token, seed, "my-practice-seed", "my-retry-key", PASSWORD):
        assert secret not in shown
    assert not re.search(r"\b([2-9TJQKA][CDHS]|JK)\b", shown)


def test_stray_errors_are_json_too_and_quote_nothing():
    script = r"""
import asyncio, sys, warnings
from tailcut_service.runtime import logs

async def fail(hand):
    raise KeyError(hand)

async def main(hand):
    asyncio.create_task(fail(hand))
    asyncio.get_running_loop().call_soon(int, hand)
    await asyncio.sleep(0.01)

logs.configure("warning")
asyncio.run(main(sys.argv[1]))
warnings.warn("Careful.")
logs.log.info("Left out.")
logs.log.warning("%s", "caf\xe9 \x9b \u2028 \udcff\n")
"""
    done = subprocess.run([sys.executable, "-c", script, "AS KH"], capture_output=True, text=True)
    assert done.stderr.isascii()
    assert "AS KH" not in done.stderr
    lines = list(map(json.loads, done.stderr.splitlines()))
    assert [line.get("error") for line in lines] == ["KeyError", "ValueError", None, None]
    assert lines[-1]["message"] == "caf\xe9 \x9b \u2028 \udcff\n"


def test_a_line_that_repeats_is_left_out_and_then_counted(monkeypatch):
    def passed(message):
        record = logging.LogRecord("tailcut", logging.WARNING, "", 0, "%s", (message,), None)
        return few_repeats.filter(record) and getattr(record, "fields", {})

    few_repeats = logs._FewRepeats()
    assert [passed("The disk is full.") for _ in range(1_000)] == [{}] * 3 + [False] * 997
    assert passed("Something else.") == {}
    monkeypatch.setattr(logs, "_REPEAT_SECONDS", -1)
    assert passed("The disk is full.") == {"left_out": 997}
