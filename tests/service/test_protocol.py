"""HTTP as clients expect it, down to the bytes."""

import gzip
import json
import socket
from contextlib import closing
from http.client import HTTPConnection, HTTPResponse
from urllib.parse import urlencode

import httpx
import pytest

from tailcut_service.api.http.protocol import MOST_HEAD_BYTES
from tests.client import path_of, problem
from tests.observing import scrape
from tests.programs import eventually
from tests.servers import ROOT
from tests.service.tables import seated

DOCUMENT = json.loads((ROOT / "openapi/v1.json").read_text())
PLAIN = {"Accept-Encoding": "identity"}


@pytest.fixture(scope="module")
def ended(server):
    ada = server.register()
    return ada, ada.play_out(ada.create(options={"max_rounds": 2}))


@pytest.fixture
def wire(server):
    with socket.create_connection(("127.0.0.1", server.port), timeout=30) as connection:
        yield connection


def reply_on(wire):
    response = HTTPResponse(wire)
    response.begin()
    return response.status, response.read()


def test_head_gives_what_get_does_without_the_body(server, ended):
    ada, game = ended
    needed = {
        "players": "?name=Ada",
        "leaderboard": "?ruleset=snoozer",
        "ratings": "?ruleset=snoozer",
        "analysis": "?version=8",
        "decisions": "?limit=1",
        "qr": "?prefix=https://cards.example/",
        "consent": f"?{urlencode({'request': 'client_id=a&redirect_uri=https://bot.example/'})}",
        "hands": "?cards=AH,KH,9H,JK,4S,2C",
    }
    cup = {"name": "Cup", "ruleset": "snoozer", "seats": 4, "rounds": 1}
    ids = {"players": ada.id, "tournaments": ada.ok("POST", "/v1/tournaments", json=cup)["id"]}
    paths = [
        path.replace("{id}", ids.get(path.split("/")[2], game["id"]))
        .replace("{tile}", "0/000.p/1")
        .replace("{name}", "snoozer")
        + needed.get(path.rpartition("/")[2], "")
        for path, methods in DOCUMENT["paths"].items()
        if "get" in methods and path not in ("/v1/me/stream", "/v1/games/{id}/hint")
    ]
    # The stream of notices has no end, and a hint needs a game in play.
    paths += [
        path_of(ada.game(ada.create(seed="hint"), wait=20), "hint"),
        "/",
        "/docs",
        "/llms.txt",
        "/openapi.json",
        "/static/main.js",
        "/health/ready",
        "/metrics",
    ]
    for path in (*paths, "/v1/stats/results/facts?format=csv"):
        head, get = (ada.request(method, path, headers=PLAIN) for method in ("HEAD", "GET"))
        assert (head.status_code, get.status_code, head.content) == (200, 200, b""), path
        steady = path != "/v1/me/tokens"  # It shows when the caller's token was last used.
        for name in ("content-type", "cache-control", *["etag"] * steady):
            assert head.headers.get(name) == get.headers.get(name), path
        if game["id"] in path:
            assert head.headers.get("content-length") == get.headers.get("content-length"), path


def test_head_of_a_live_stream_frees_its_connection(server):
    game, _ = seated(server)
    with httpx.Client(base_url=server.url, trust_env=False) as one_connection:
        assert [one_connection.head(path_of(game, "stream")).status_code for _ in "ab"] == [200] * 2


@pytest.mark.parametrize(
    "path", ["{game}/export", "/v1/stats/results/facts?format=csv", "/docs/swagger-ui.css"]
)
def test_a_large_reply_is_gzipped_on_request(server, ended, path):
    def get(accepted):
        with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
            target = path.format(game=path_of(ended[1]))
            connection.request("GET", target, headers={"Accept-Encoding": accepted})
            response = connection.getresponse()
            return (
                response.getheader("content-encoding"),
                response.getheader("vary"),
                response.read(),
            )

    (encoding, vary, packed), plain = get("br, gzip;q=0.5"), get("identity")
    assert (encoding, vary, gzip.decompress(packed)) == ("gzip", "Accept-Encoding", plain[2])
    assert "csv" in path or len(packed) < 0.4 * len(plain[2])
    assert get("gzip;q=0, br") == plain


def test_streams_and_small_replies_are_not_gzipped(server, ended):
    for path in (path_of(ended[1], "stream"), "/v1/players/bot:random"):
        assert "content-encoding" not in server.spectator.get(path).headers


@pytest.mark.parametrize(("size", "status"), [(MOST_HEAD_BYTES, 200), (MOST_HEAD_BYTES + 1, 431)])
def test_the_largest_head(wire, size, status):
    for _ in range(2 if status == 200 else 1):
        wire.sendall(
            b"GET /health/live HTTP/1.1\r\nHost: a\r\nX: ".ljust(size - 4, b"x") + b"\r\n\r\n"
        )
        assert reply_on(wire)[0] == status


@pytest.mark.parametrize("opening", [b"GET /", b"GET / HTTP/1.1\r\nX: ", b"GET / HTTP/1.1\r\n"])
def test_a_head_that_never_ends_is_refused_while_it_is_still_being_sent(wire, opening):
    wire.sendall(opening + (b"a:b\r\n" if opening.endswith(b"\n") else b"xxxxx") * 1_000_000)
    status, body = reply_on(wire)
    assert (status, json.loads(body)["code"]) == (431, "headers_too_large")


def test_what_is_not_http_gets_a_problem_too(wire):
    wire.sendall(b"HELLO\r\n\r\n")
    status, body = reply_on(wire)
    assert (status, json.loads(body)["code"]) == (400, "invalid_request")


@pytest.mark.parametrize("more", [b"", b"Expect: 100-continue\r\n"])
def test_a_declared_body_past_the_limit_is_refused_before_it_is_sent(wire, more):
    wire.sendall(b"POST /v1/players HTTP/1.1\r\nHost: a\r\nContent-Length: 16385\r\n%b\r\n" % more)
    assert wire.recv(4096).startswith(b"HTTP/1.1 413 ")


def test_a_client_that_sends_a_huge_body_first_still_hears_why(server):
    with closing(HTTPConnection("127.0.0.1", server.port)) as connection:
        connection.request("POST", "/v1/players", bytes(20_000_000))
        assert connection.getresponse().status == 413


@pytest.mark.parametrize("chunked", [False, True])
def test_an_offer_to_upgrade_is_passed_over_on_any_request_of_a_connection(server, chunked):
    offer = {
        "Connection": "Upgrade, HTTP2-Settings",
        "Upgrade": "h2c",
        "HTTP2-Settings": "AAMAAABk",
    }
    with httpx.Client(base_url=server.url, trust_env=False) as connection:
        for headers in (offer, {}, offer, offer):
            body = iter([b'{"name":', b'"Java"}']) if chunked else b'{"name":"Java"}'
            response = connection.post("/v1/players", content=body, headers=headers)
            assert response.json()["name"] == "Java"


@pytest.mark.parametrize("path", ["{game}/stream", "/v1/stats/results/facts?format=csv", "{game}"])
def test_http_1_0_gets_no_chunks(server, ended, wire, path):
    target = path.format(game=path_of(ended[1]))
    wire.sendall(f"GET {target} HTTP/1.0\r\n\r\n".encode())
    head, _, body = wire.makefile("rb").read().partition(b"\r\n\r\n")
    assert b"chunked" not in head
    assert body == server.spectator.get(target).content


def test_a_stream_with_a_request_pipelined_behind_it_is_let_go_with_its_client(server, wire):
    game, _ = seated(server)
    wire.sendall(f"GET {path_of(game, 'stream')} HTTP/1.1\r\nHost: a\r\n\r\n".encode() * 2)
    eventually(lambda: scrape(server.spectator)["tailcut_open_waits stream"] == 1)
    wire.close()
    eventually(lambda: scrape(server.spectator)["tailcut_open_waits stream"] == 0, seconds=10)


def test_a_body_may_begin_with_a_byte_order_mark(server):
    body = '{"name": "Zoë"}'.encode("utf-8-sig")
    assert server.spectator.ok("POST", "/v1/players", content=body)["name"] == "Zoë"


def test_health_and_metrics_are_never_cached(server):
    for path in ("/health/live", "/health/ready", "/metrics"):
        assert server.spectator.get(path).headers["cache-control"] == "no-store"


@pytest.mark.parametrize("route", ["join", "start", "cancel", "leave"])
def test_if_match_holds_on_every_write(server, route):
    ada = server.register()
    game = ada.create(seats=["me", "open", "open", "open"])
    player = server.register() if route == "join" else ada
    stale = player.post(path_of(game, route), headers={"If-Match": str(game["version"] - 1)})
    assert (*problem(stale), ada.game(game)) == (412, "stale_version", game)
    assert player.post(path_of(game, route), headers={"If-Match": str(game["version"])}).is_success
