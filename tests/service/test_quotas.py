import socket
import time
from contextlib import ExitStack
from functools import partial
from itertools import count

import httpx
import pytest

from tailcut_service.runtime.buckets import OverQuota
from tailcut_service.runtime.clock import Clock
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.settings import Settings
from tests.client import Client, path_of, problem
from tests.clock import SettableClock
from tests.observing import scrape
from tests.programs import eventually
from tests.servers import Server
from tests.service.archives import run
from tests.service.tables import at_once

KEY = {"Registration-Key": "open sesame"}
SMALL = {"games_per_creator": 3, "waits_per_client": 2, "registrations_per_hour": 3}
LOBBY = {"ruleset": "snoozer", "seats": ["open"] * 4}
RATE, BURST = 4, 20

_hosts = count(1)


@pytest.fixture(scope="module")
def clock(tmp_path_factory):
    return SettableClock(tmp_path_factory.mktemp("clock") / "clock")


@pytest.fixture(scope="module")
def strict(new_database, clock):
    settings = {"registration_key": KEY["Registration-Key"], "trusted_proxies": "127.0.0.1"}
    with Server(
        new_database("sqlite"), rate_limit=RATE, clock=clock, **SMALL, **settings
    ) as server:
        yield server


@pytest.fixture
def visitor(strict):
    """Makes a connection from an address of its own, as the proxy tells it."""
    with ExitStack() as connections:

        def connect(address=None):
            headers = {"X-Forwarded-For": address or f"192.0.2.{next(_hosts)}"}
            http = httpx.Client(base_url=strict.url, headers=headers, timeout=30, verify=False)
            return connections.enter_context(http)

        yield connect


def registering(http, headers=KEY):
    return http.post("/v1/players", json={"name": "Ada"}, headers=headers)


def register(http):
    player = registering(http).json()
    return Client(http, player["id"], player["token"])


def retry_after(response):
    assert problem(response) == (429, "rate_limited")
    assert int(response.headers["retry-after"]) >= 1
    return int(response.headers["retry-after"])


def exhaust(client):
    """How many requests are let through, and the first refusal."""
    for allowed in range(1_000):
        if (response := client.get("/v1/rulesets")).status_code != 200:
            return allowed, response
    pytest.fail("Nothing was refused.")


def test_a_token_gets_a_burst_and_then_its_rate(visitor, clock):
    http = visitor()
    ada, bo = register(http), register(http)
    started = time.monotonic()
    allowed, refusal = exhaust(ada)
    # The first request is charged to the address, since the token is not known yet.
    assert BURST <= allowed - 1 <= BURST + RATE * (time.monotonic() - started)
    assert bo.get("/v1/me").is_success
    assert http.get("/v1/rulesets").is_success
    clock.advance(retry_after(refusal))
    assert ada.get("/v1/me").is_success


def test_without_a_token_the_address_pays_but_health_is_free(visitor):
    http = visitor()
    retry_after(exhaust(Client(http))[1])
    assert all(http.get("/health/ready").is_success for _ in range(BURST))
    assert visitor().get("/v1/rulesets").is_success


def test_made_up_tokens_earn_no_more_requests(visitor):
    http = visitor()
    answers = (Client(http, token=f"tc_{number}").get("/v1/me") for number in range(1_000))
    retry_after(next(answer for answer in answers if answer.status_code != 401))


def test_registrations_per_address(visitor):
    http = visitor()
    assert [registering(http).status_code for _ in range(3)] == [201] * 3
    assert 1_100 < retry_after(registering(http)) <= 1_200
    assert registering(visitor()).status_code == 201


def test_an_ipv6_network_is_one_address(visitor):
    answers = [registering(visitor(f"2001:db8::{host}")).status_code for host in range(4)]
    assert answers == [201, 201, 201, 429]
    assert registering(visitor("2001:db8:1::1")).status_code == 201


def test_the_registration_key_closes_only_registration(visitor):
    for headers in ({}, {"Registration-Key": "open"}, {"Registration-Key": "é".encode()}):
        assert problem(registering(visitor(), headers)) == (401, "unauthenticated")
    assert visitor().get("/v1/games").is_success
    assert register(visitor()).create()["id"]


def test_unfinished_games_per_creator(visitor):
    http = visitor()
    ada, key = register(http), {"Idempotency-Key": "first"}
    first = ada.post("/v1/games", LOBBY, headers=key).json()
    ada.create(**LOBBY), ada.create(**LOBBY)
    retry_after(ada.post("/v1/games", LOBBY))
    assert ada.post("/v1/games", LOBBY, headers=key).json() == first
    assert register(http).post("/v1/games", LOBBY).is_success
    ada.ok("POST", path_of(first, "cancel"))
    assert ada.post("/v1/games", LOBBY).is_success


def test_parallel_creations_cannot_overrun_the_quota(visitor):
    ada = register(visitor())
    answers = at_once(*[partial(ada.post, "/v1/games", LOBBY)] * 12)
    assert 1 <= sum(answer.is_success for answer in answers) <= 3
    assert {answer.status_code for answer in answers} == {201, 429}


@pytest.mark.parametrize("with_token", [True, False])
def test_open_streams_and_long_polls_per_client(visitor, clock, with_token):
    game = register(visitor()).create(**LOBBY)
    client = register(visitor()) if with_token else Client(visitor())
    with client.stream(game):
        with client.stream(game):
            retry_after(client.get(path_of(game, "stream")))
            retry_after(client.get(path_of(game), wait=5))
            assert client.get(path_of(game)).is_success
            assert visitor().get(path_of(game), params={"wait": 0.01}).is_success
        eventually(lambda: client.get(path_of(game), wait=0.01).is_success or clock.advance(0.3))


def test_a_rate_of_zero_lifts_every_quota():
    def use_heavily(quotas):
        with ExitStack() as held:
            for _ in range(2_000):
                quotas.request("ada")
                quotas.registration("ada")
                quotas.table_of_bots("ada")
                held.enter_context(quotas.waiting("ada"))

    use_heavily(Quotas(Settings(rate_limit=0, **SMALL), Clock()))
    with pytest.raises(OverQuota):
        use_heavily(Quotas(Settings(**SMALL), Clock()))


def test_the_defaults_let_a_bot_follow_500_games(new_database, start_server):
    assert min(getattr(Settings, quota) for quota in SMALL) >= 4 * 500
    quotas = Quotas(Settings(), Clock())
    for _ in range(2 * 500):  # However fast the machine, these requests fit in one burst.
        quotas.request("bot")
    server = start_server(new_database("sqlite"), rate_limit="")
    bot = server.register()
    games = [bot.create(**LOBBY) for _ in range(500)]
    with ExitStack() as lines:
        for game in games:
            line = lines.enter_context(socket.create_connection(("127.0.0.1", server.port)))
            head = f"Host: localhost\r\nAuthorization: Bearer {bot.token}\r\n\r\n"
            line.sendall(f"GET {path_of(game, 'stream')} HTTP/1.1\r\n{head}".encode())
        eventually(lambda: scrape(server.spectator)["tailcut_open_waits stream"] == 500)


def test_the_largest_body(server):
    ada, largest = server.register(), b'{"name": "Ada"}'.ljust(16 * 1024)
    assert ada.request("PATCH", "/v1/me", content=largest).is_success
    for content in (largest + b" ", iter([largest, b" "])):
        assert problem(ada.request("PATCH", "/v1/me", content=content)) == (413, "too_large")


@pytest.mark.parametrize(
    ("route", "name", "most"),
    [
        ("/v1/games/{id}", "wait", 60),
        ("/v1/games/{id}/events", "wait", 60),
        ("/v1/games/{id}/events", "limit", 1_000),
        ("/v1/games", "limit", 1_000),
        ("/v1/exports", "limit", 100),
    ],
)
def test_the_longest_wait_and_page(server, route, name, most):
    ada = server.register()
    path = route.format(**ada.ok("POST", path_of(ada.create(**LOBBY), "cancel")))
    assert ada.get(path, **{name: most}).is_success
    assert problem(ada.get(path, **{name: most + 1})) == (400, "invalid_request")


@pytest.mark.parametrize(
    "setting",
    [
        "--trusted-proxies=nginx",
        "--trusted-proxies=*",
        "--trusted-proxies=10.0.0.7,10.0.0.1/8",
        "--rate-limit=nan",
        "--rate-limit=-1",
        "--heartbeat-seconds=inf",
    ],
)
def test_a_setting_that_would_silently_do_nothing_is_refused(setting, tmp_path):
    done = run("serve", "--port", 0, "--database", tmp_path, setting)
    assert done.exit_code == 2
    assert setting.partition("=")[0] in done.output


def test_by_default_only_loopback_is_bound(server):
    assert server.output().startswith(f"Tailcut is at {server.url}/")
    with socket.socket() as neighbour:
        neighbour.bind(("127.0.0.2", server.port))  # A server on every address would hold this.
