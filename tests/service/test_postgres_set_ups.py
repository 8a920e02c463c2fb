"""PostgreSQL as people have it. Each set-up works, or is refused in a line that says why."""

import subprocess
import uuid
from contextlib import ExitStack, contextmanager, suppress
from functools import partial
from urllib.parse import quote

import psycopg
import pytest

from tailcut_service.store.store import Store
from tests.programs import eventually, free_port, require_program
from tests.service.archives import run
from tests.service.tables import at_once


def works(server):
    ada = server.register("Łukasz")
    game = ada.play_out(ada.create(options={"max_rounds": 1}))
    assert ada.items("/v1/games")[0]["seats"][0]["name"] == "Łukasz"
    assert [it["id"] for it in ada.items("/v1/exports")] == [game["id"]]
    assert ada.items("/v1/stats/results", player=ada.id)[0]["games"] == 1


def refusal(url):
    done = run("serve", "--port", 0, "--database", url)
    assert (done.exit_code, done.output.count("\n")) == (1, 1), done.output
    return done.output


def with_schema(url, name):
    with psycopg.connect(url) as connection:
        connection.execute(f'CREATE SCHEMA "{name}"')
    return url + "?options=" + quote(f'-csearch_path="{name}"')


def with_default(cluster, setting):
    url = cluster.new_database()
    cluster.execute(f"ALTER DATABASE {url.rpartition('/')[2]} SET {setting}")
    return url


@contextmanager
def pgbouncer(cluster, mode, more=""):
    """Gives what turns one of the cluster's URLs into one that goes through the pooler."""
    port, users = free_port(), cluster.folder / f"users-{mode}"
    users.write_text('"tailcut" ""\n')
    settings = users.with_suffix(".ini")
    settings.write_text(
        f"[databases]\n* = host=127.0.0.1 port={cluster.port}\n[pgbouncer]\n"
        f"listen_addr = 127.0.0.1\nlisten_port = {port}\nunix_socket_dir =\n"
        f"auth_type = trust\nauth_file = {users}\npool_mode = {mode}\n{more}\n"
    )
    command = [require_program("pgbouncer", "pgbouncer"), "--quiet", settings]

    def through(url):
        return url.replace(f":{cluster.port}/", f":{port}/")

    def listening():
        with suppress(psycopg.OperationalError), psycopg.connect(through(cluster.url())):
            return True

    with subprocess.Popen(command, user=cluster.user) as pooler:
        try:
            eventually(listening)
            yield through
        finally:
            pooler.kill()


@pytest.mark.parametrize("name", ["Tailcut", "tailcut-prod"])
def test_a_schema_whose_name_needs_quotes(cluster, start_server, name):
    works(start_server(with_schema(cluster.new_database(), name)))


@pytest.mark.parametrize("encoding", ["LATIN1", "SQL_ASCII"])
def test_an_encoding_that_cannot_hold_every_name(cluster, encoding):
    name = f"test_{uuid.uuid4().hex}"
    cluster.execute(f"CREATE DATABASE {name} ENCODING {encoding} LOCALE 'C' TEMPLATE template0")
    assert f"has the encoding {encoding}" in refusal(cluster.url(name))


def test_serializable_transactions_by_default(cluster, start_server):
    server = start_server(with_default(cluster, "default_transaction_isolation = serializable"))
    renames = [
        partial(server.register().request, "PATCH", "/v1/me", json={"name": "Bo"})
        for _ in range(40)
    ]
    assert {reply.status_code for reply in at_once(*renames)} == {200}
    works(server)


def test_idle_sessions_that_time_out(cluster, start_server):
    url = with_default(cluster, "idle_session_timeout = '500ms'")
    server = start_server(url)
    ours = "SELECT pid FROM pg_stat_activity WHERE application_name = 'tailcut' AND datname = '%s'"
    before = set(cluster.execute(ours % url.rpartition("/")[2]))
    with psycopg.connect(url, autocommit=True) as idle:
        watched = f"SELECT 1 FROM pg_stat_activity WHERE pid = {idle.info.backend_pid}"
        eventually(lambda: not cluster.execute(watched))
    assert before <= set(cluster.execute(ours % url.rpartition("/")[2]))
    works(server)


def test_pgbouncer_in_session_mode_with_a_schema(cluster, start_server):
    with pgbouncer(cluster, "session") as through:
        url = with_schema(cluster.new_database(), "tailcut")
        works(start_server(through(url)))
    with psycopg.connect(url) as connection:
        assert connection.execute("SELECT COUNT(*) FROM tailcut.players").fetchone() == (1,)


@pytest.mark.parametrize(("round_robin", "backends"), [(0, 1), (0, 2), (1, 2), (1, 4)])
def test_pgbouncer_in_transaction_mode(cluster, round_robin, backends):
    with pgbouncer(cluster, "transaction", f"server_round_robin = {round_robin}") as through:
        url = through(cluster.new_database())
        with ExitStack() as transactions:
            for _ in range(backends):
                transactions.enter_context(psycopg.connect(url)).execute("SELECT 1")
        assert "must be in session mode" in refusal(url)


def test_a_lock_in_one_schema_holds_up_no_other(cluster):
    url = cluster.new_database()
    with (
        Store(with_schema(url, "One")) as one,
        one.database.transaction(lock="players"),
        one.database.inspection(),
        Store(with_schema(url, "other")) as other,
    ):
        other.players.erase("p_nobody")
        held = "SELECT COUNT(*) FROM pg_locks WHERE locktype = 'advisory' AND classid = "
        assert other.database.query(f"{held} '\"One\"'::regnamespace") == [(2,)]
