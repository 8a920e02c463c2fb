"""Many callers at once, and many accounts at one address. benchmarks/crowds.py times them."""

import asyncio
import socket
from contextlib import closing
from functools import partial
from http.client import HTTPResponse

import pytest

from tailcut_service.api.http import spreadsheets
from tailcut_service.api.v1 import analysis
from tailcut_service.runtime.buckets import OverQuota, Shares
from tailcut_service.runtime.crowding import Crowding
from tailcut_service.runtime.fair_queue import FairQueue, current_client
from tailcut_service.runtime.jobs import in_this_process
from tailcut_service.runtime.quotas import Quotas
from tailcut_service.settings import Settings
from tailcut_service.store.database import Topic
from tailcut_service.store.postgres.watching import News
from tailcut_service.store.store import Store
from tests.client import path_of, problem
from tests.observing import scrape
from tests.service.archives import run, store_games
from tests.service.fakes import FakeClock
from tests.service.past import counted
from tests.service.tables import at_once, seated


class Traffic:
    """A process in which each request takes a millisecond of CPU time."""

    def __init__(self):
        self.clock, self.cpu = FakeClock(), 0.0
        self.crowding = Crowding(self.clock, slowest_rate=10, busy_time=lambda: self.cpu)

    def run(self, seconds, **gaps):
        """Each address waits for its turn and then its gap. Returns the last second's waits."""
        due, end = dict.fromkeys(gaps, self.clock.elapsed()), self.clock.elapsed() + seconds
        waits = {address: [] for address in gaps}
        while (now := self.clock.elapsed()) < end:
            address = min(due, key=due.get)
            self.clock.advance(max(0, due[address] - now))
            wait = self.crowding.wait_for(address, longest=2)
            waits[address] += [wait] * (now > end - 1)
            self.cpu += 0.001
            self.clock.advance(0.001)
            due[address] = self.clock.elapsed() + wait + gaps[address]
        return waits


@pytest.mark.parametrize("gaps", [{"club": 0}, {"club": 0.001, "other": 0.02}])
def test_nobody_is_slowed_while_alone_or_while_there_is_time_to_spare(gaps):
    traffic = Traffic()
    assert not any(any(waits) for waits in traffic.run(3, **gaps).values())
    assert not traffic.crowding.is_short


def test_when_time_is_short_only_the_busiest_address_is_paced_and_only_until_it_is_not():
    traffic = Traffic()
    waits = traffic.run(3, crowd=0, other=0.02)
    assert (300 < len(waits["crowd"]) < 450, any(waits["other"])) == (True, False)
    assert not any(traffic.run(7, crowd=0)["crowd"])


def test_when_time_is_short_an_addresss_players_have_one_share_between_them():
    traffic = Traffic()
    shares = Shares(traffic.clock, traffic.crowding, per_second=1, burst=100)
    for player in ("ada", "bo"):
        traffic.crowding.note_address(player, "crowd")
    shares.spend("ada", 5)
    assert shares.address_debt("bo") == 0
    traffic.run(1, crowd=0, other=0.02)
    shares.spend("ada", 5)
    assert [round(shares.address_debt(it)) for it in ("bo", "other")] == [5, 0]


def test_in_a_queue_addresses_take_turns_before_their_players_do():
    done, here = [], in_this_process(None)

    async def ask(queue, client):
        current_client.set(client)
        await queue.run(lambda _: done.append(client))

    async def scene():
        queue = FairQueue("q", here, slots=1, timeout_seconds=60, allowance=None, address_of=len)
        with closing(queue):
            await asyncio.gather(*(ask(queue, it) for it in (*"abcde", "other")))

    asyncio.run(scene())
    assert done == ["a", "other", *"bcde"]


def test_an_address_may_store_as_much_as_five_players_and_no_more_than_a_days_quota():
    quotas = Quotas(Settings(megabytes_per_day=24), clock := FakeClock())
    stored = 0
    for _ in range(24):
        clock.advance(3_600)
        for player in map(str, range(50)):
            quotas.crowding.note_address(player, "crowd")
            with pytest.raises(OverQuota):
                while not quotas.require_room(player):
                    stored += quotas.stored(player, 1_000) or 1_000
    assert 23e6 < stored < 25e6
    quotas.require_room("another address")


def test_joining_and_leaving_ever_new_queues_meets_the_quota_but_play_goes_on(
    new_database, start_server
):
    server = start_server(new_database("sqlite"), rate_limit="", megabytes_per_day=6)
    ada = server.register()
    game = ada.create(options={"max_rounds": 1})
    for seconds in range(1, 100):
        wanted = {"ruleset": "snoozer", "seats": 4, "turn_seconds": 1_000 + seconds}
        if not (reply := ada.post("/v1/matchmaking", wanted)).is_success:
            break
        ada.ok("POST", path_of(reply.json(), "leave"))
    assert (problem(reply), seconds < 20) == ((429, "rate_limited"), True)
    assert ada.play_out(game)["status"] == "finished"
    assert server.register().create()["status"] == "playing"


def test_a_crowd_in_one_queue_makes_one_write_each(database, start_server):
    server = start_server(database)
    wanted, key = {"ruleset": "snoozer", "seats": 4}, {"Idempotency-Key": "once"}
    seek = [
        partial(server.register().post, "/v1/matchmaking", wanted, headers=key) for _ in range(60)
    ]
    assert len({reply.json()["id"] for reply in at_once(*seek)}) == 15
    counts = scrape(server.spectator)
    assert (counts["tailcut_commit_seconds_count"], counts["tailcut_write_conflicts_total"]) == (
        60,
        0,
    )


@pytest.mark.parametrize(
    ("method", "route", "body"),
    [("PATCH", "me", b'{"name":"Bo"}'), ("POST", "leave", b"{}"), ("POST", "actions", b"")],
)
@pytest.mark.parametrize("stopped", ["revoked", "suspended"])
def test_a_body_that_arrives_after_its_token_was_stopped_does_nothing(
    server, method, route, body, stopped
):
    game, players = seated(server)
    player, body = players[game["turn"][0]], body or b'{"type":"pass"}'
    path = "/v1/me" if route == "me" else path_of(game, route)
    head = f"Authorization: Bearer {player.token}\r\nContent-Length: {len(body)}"
    with socket.create_connection(("127.0.0.1", server.port)) as wire:
        wire.sendall(f"{method} {path} HTTP/1.1\r\n{head}\r\nExpect: 100-continue\r\n\r\n".encode())
        assert wire.recv(100).startswith(b"HTTP/1.1 100")  # The token has been checked.
        if stopped == "revoked":
            (token,) = player.items("/v1/me/tokens")
            player.request("DELETE", f"/v1/me/tokens/{token['id']}")
        else:
            run("player", "suspend", player.id, "--reason", "x", "--database", server.database)
        wire.sendall(body)
        (response := HTTPResponse(wire)).begin()
    assert response.status == {"revoked": 401, "suspended": 403}[stopped]
    assert server.spectator.read(f"/v1/players/{player.id}")["name"] == f"Seat {game['turn'][0]}"


def test_sums_for_a_spreadsheet_are_worked_out_once():
    asked = []

    def find(store, wanted, after, limit):
        asked.append(after)
        return [(number, [number]) for number in range(min(limit, 12_000))]

    pieces, after = spreadsheets._part(None, spreadsheets.Sheet("", [], find, None, True), None)
    assert (len(pieces), after, asked) == (12, None, [None])


def test_a_game_is_replayed_once_for_all_its_pages_and_a_decision_can_be_cut_short(
    new_database, monkeypatch
):
    store_games(database := new_database("sqlite"), game := counted()[48])
    with Store(database) as store:
        reads, read = [], store.log.game
        monkeypatch.setattr(store.log, "game", lambda it: reads.append(it) or read(it))
        monkeypatch.setattr(analysis, "_SECONDS_A_DECISION", 0)
        query = analysis.DecisionsQuery(limit=1)
        for _ in range(3):
            (judged,) = analysis._page(store, game.id, "", query).items
            assert judged.version > query.after
            assert all((16 * it.value).is_integer() for it in judged.actions)  # Of 16 games.
            query.after = judged.version
    assert reads == [game.id]


def test_any_number_of_watched_games_share_a_few_channels():
    ours, theirs = News("public"), News("public")
    topics = [Topic("game", f"g_{number}") for number in range(20_000)]
    assert len(set(map(ours.channel, topics))) == 256
    channel, payload = theirs.notification(topics[7])
    assert (channel, ours.topic_of(payload)) == (ours.channel(topics[7]), topics[7])
    assert theirs.topic_of(payload) is None
