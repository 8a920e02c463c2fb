"""Readiness tells the truth, and a server outlasts what passes."""

import os
import signal
import socket
import uuid

import psycopg
import pytest

from tests.client import problem
from tests.observing import log_lines, logged
from tests.postgres import Cluster
from tests.programs import eventually
from tests.servers import tailcut
from tests.service.tables import move, seated


def said(server, words):
    return [line for line in log_lines(server) if words in line["message"]]


def test_a_background_task_that_has_died(new_database, start_server, clock):
    server = start_server(new_database("sqlite"), clock=clock)
    clock.path.write_bytes(b"no time")
    eventually(lambda: said(server, "A background task has stopped"))
    clock.path.unlink()
    for path in ("/health/live", "/health/ready"):
        assert problem(server.spectator.get(path)) == (503, "unavailable")


@pytest.mark.parametrize(
    "privilege",
    [
        "INSERT ON stored_events",
        "USAGE, UPDATE ON stored_events_notification_id_seq",
        "UPDATE ON live_games",
        "DELETE ON turns",
    ],
)
def test_a_role_that_may_not_write_a_game(cluster, start_server, privilege):
    role, url = f"role_{uuid.uuid4().hex}", cluster.new_database()
    cluster.execute(f"CREATE ROLE {role} LOGIN")
    cluster.execute(f"ALTER DATABASE {url.rpartition('/')[2]} OWNER TO {role}")
    server = start_server(as_role := url.replace("tailcut@", f"{role}@"))
    with psycopg.connect(url, autocommit=True) as admin:
        admin.execute(f"REVOKE {privilege} FROM {role}")
        eventually(lambda: server.spectator.get("/health/ready").status_code == 503)
        assert said(server, "permission denied")
        refused = tailcut("serve", "--port", 0, "--database", as_role)
        assert (refused.returncode, refused.stderr.count("\n")) == (1, 1)
        assert "permission denied" in refused.stderr
        admin.execute(f"GRANT {privilege} TO {role}")
    server.wait_until_ready()
    assert server.register().create()["status"] == "playing"


def test_a_worker_that_dies_during_an_outage_is_replaced_after_it(start_server):
    with Cluster() as cluster:
        server = start_server(cluster.create().start().url(), workers=2)
        game, players = seated(server)
        with server.spectator.stream(game):
            pid = logged(server.spectator.get("/v1/games"), server)["pid"]
            cluster.stop("immediate")
            eventually(lambda: said(server, "Waiting clients cannot hear"))
        os.kill(pid, signal.SIGKILL)
        eventually(lambda: said(server, "A worker cannot start yet"), 60)
        cluster.start()
        server.wait_until_ready()
        known = {line["pid"] for line in said(server, "Database reads fail")}

        def a_new_worker_answers():
            reply = server.spectator.request("GET", "/v1/games", headers={"Connection": "close"})
            return reply.is_success and logged(reply, server)["pid"] not in known

        eventually(a_new_worker_answers, 60)
        assert move(game, players)["version"] == game["version"] + 1
        assert server.stop() == 0


def test_a_first_host_that_accepts_and_never_answers(cluster, start_server):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        hosts = f"@127.0.0.1:{silent.getsockname()[1]},"
        url = cluster.new_database().replace("@", hosts) + "?target_session_attrs=read-write"
        server = start_server(url)
        ada = server.register()
        game = ada.play_out(ada.create(options={"max_rounds": 1}))
        assert [it["id"] for it in ada.items("/v1/exports")] == [game["id"]]
        assert game["id"] in tailcut("export", "--database", url).stdout
