import re
import socket
import time
from contextlib import closing
from http.client import HTTPResponse

import httpx
import pytest

from tailcut_service.api.http.context import MOST_BODY_BYTES
from tailcut_service.api.http.queries import MOST_WAIT_SECONDS
from tailcut_service.settings import Settings
from tests.client import Client, problem
from tests.deploy.nginx import CONFIGURATION, connection, nginx
from tests.observing import logged
from tests.programs import eventually, free_port
from tests.servers import Server

READ_SECONDS = 3
VISITOR, CLAIMED = "127.0.0.2", "203.0.113.9"


@pytest.fixture(scope="module")
def replicas(new_database):
    database, settings = new_database("postgresql"), {"trusted_proxies": "127.0.0.1"}
    with (
        Server(database, heartbeat_seconds=0.5, **settings) as one,
        Server(database, heartbeat_seconds=0.5, **settings) as other,
    ):
        yield one, other


@pytest.fixture(scope="module")
def front(replicas):
    with nginx([it.port for it in replicas]) as url, connection(url, VISITOR) as http:
        yield http


def register(http):
    player = Client(http).ok("POST", "/v1/players", json={"name": "Ada"})
    return Client(http, player["id"], player["token"])


def test_a_game_is_played_across_both_replicas(front, replicas):
    ada = register(front)
    game = ada.play_out(ada.create("dragons_tail", ["me", "bot", "bot"]))
    assert game["status"] == "finished"
    answered = {logged(ada.get("/v1/me"), *replicas)["pid"] for _ in range(4)}
    assert answered == {replica.process.pid for replica in replicas}


def test_a_stream_is_unbuffered_and_outlasts_the_idle_time_out(replicas):
    with nginx([it.port for it in replicas], READ_SECONDS) as url, connection(url) as http:
        ada = register(http)
        game = ada.create(seats=["me", "open", "open", "open"])
        # These few bytes fill no buffer, so they come only if each is passed on at once.
        with ada.stream(game, only="record", after=game["version"] - 1) as messages:
            assert next(messages)[:2] == ("record", game["version"])
            idle_until = time.monotonic() + READ_SECONDS + 0.5
            while time.monotonic() < idle_until:
                assert next(messages) == (None, None, None)
            bo = register(http)
            bo.join(game)
            assert next(data for kind, _, data in messages if kind)["event"]["player"] == bo.id


def test_the_time_out_fits_the_longest_poll_and_several_heartbeats(front):
    (seconds,) = map(int, re.findall(r"proxy_read_timeout (\d+)s", CONFIGURATION))
    assert seconds >= MOST_WAIT_SECONDS + 10
    assert seconds >= 3 * Settings.heartbeat_seconds
    response = register(front).get("/v1/me/turns", wait=0.3)
    assert response.json()["items"] == []
    assert response.elapsed.total_seconds() >= 0.29


def test_an_address_is_taken_only_from_a_trusted_proxy(front, replicas):
    def address_seen(http):
        response = http.get("/v1/rulesets", headers={"X-Forwarded-For": CLAIMED})
        return logged(response, *replicas)["address"]

    assert address_seen(front) == VISITOR
    with connection(replicas[0].url, VISITOR) as direct, connection(replicas[0].url) as as_proxy:
        assert address_seen(direct) == VISITOR
        assert address_seen(as_proxy) == CLAIMED


def test_no_proxy_is_trusted_by_default(server):
    response = server.spectator.request("GET", "/v1/me", headers={"X-Forwarded-For": CLAIMED})
    assert logged(response, server)["address"] == "127.0.0.1"


def test_a_request_id_reaches_the_replica(front, replicas):
    response = front.get("/v1/rulesets", headers={"X-Request-Id": "mine-1"})
    assert logged(response, *replicas)["request_id"] == "mine-1"


@pytest.mark.parametrize(
    "path", ["/metrics", "/metrics/", "//metrics", "/%6detrics", "/%256detrics", "/%20metrics"]
)
def test_metrics_are_not_public(front, path):
    assert problem(front.get(f"{front.base_url}{path}")) == (404, "not_found")


def test_a_dead_replica_is_passed_over(replicas, start_server):
    doomed = start_server(replicas[0].database)
    with nginx([doomed.port, replicas[0].port]) as url, connection(url) as http:
        ada = register(http)
        games = [ada.create()["id"] for _ in range(4)]
        eventually(lambda: "create_game" in doomed.output())
        doomed.kill()
        games += [ada.create()["id"] for _ in range(6)]
        assert sorted(it["id"] for it in ada.items("/v1/games", player=ada.id)) == sorted(games)


def test_with_no_replica_the_answer_is_the_apis_own_503():
    with nginx([free_port(), free_port()]) as url, connection(url) as http:
        for method in ("POST", "GET"):
            response = http.request(method, "/v1/games")
            assert problem(response) == (503, "unavailable")
            assert response.headers["retry-after"] == "1"
            assert response.headers["access-control-allow-origin"] == "*"
            assert response.headers["x-request-id"]


def test_nginx_and_the_service_agree_on_the_largest_body(front):
    largest = b'{"name": "Ada"}'.ljust(MOST_BODY_BYTES)
    assert front.post("/v1/players", content=largest).status_code == 201
    for content in (largest + b" ", iter([largest, b" "])):
        response = front.post("/v1/players", content=content)
        assert problem(response) == (413, "too_large")
        assert "retry-after" not in response.headers


@pytest.mark.parametrize(
    ("head", "expected"),
    [
        ("nonsense", (400, "invalid_request")),
        ("GET /%zz HTTP/1.1", (400, "invalid_request")),
        ("GET / HTTP/2.0", (400, "invalid_request")),
        (f"GET /{'a' * 9000} HTTP/1.1", (400, "invalid_request")),
        (f"GET / HTTP/1.1\r\nCookie: {'a' * 9000}", (431, "headers_too_large")),
        ("POST / HTTP/1.1\r\nTransfer-Encoding: gzip", (400, "invalid_request")),
        ("TRACE / HTTP/1.1", (405, "method_not_allowed")),
        ("GET /problems/503 HTTP/1.1", (404, "not_found")),
    ],
    ids=lambda value: value[:24] if isinstance(value, str) else "",
)
def test_what_nginx_refuses_is_a_problem_too(front, head, expected):
    with socket.create_connection(("127.0.0.1", front.base_url.port), timeout=30) as line:
        line.sendall(f"{head}\r\nHost: localhost\r\n\r\n".encode())
        with closing(HTTPResponse(line)) as raw:
            raw.begin()
            response = httpx.Response(raw.status, headers=raw.getheaders(), content=raw.read())
    assert problem(response) == expected
