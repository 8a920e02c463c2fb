"""A server that cannot start says why in one line."""

import socket
import sqlite3
from contextlib import closing

import psycopg
import pytest

from tests.programs import free_port
from tests.servers import tailcut


def refusal(*arguments):
    done = tailcut("serve", "--port", 0, *arguments, timeout=60)
    assert (done.returncode, done.stdout) == (1, "")
    (line,) = done.stderr.splitlines()
    return line


def test_it_says_where_to_go(server):
    assert f"Tailcut is at {server.url}/" in server.output()


@pytest.mark.parametrize("method", ["GET", "HEAD"])
def test_it_answers_monitors(server, method):
    for path in ("/health/live", "/health/ready"):
        assert server.spectator.request(method, path).status_code == 200


def test_a_taken_port(tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = taken.getsockname()[1]
        line = refusal("--port", port, "--database", tmp_path / "new.db")
    assert f"port {port}: Address already in use" in line
    assert not list(tmp_path.iterdir())


def test_an_unreachable_database():
    line = refusal("--database", f"postgresql://ada:hunter2@127.0.0.1:{free_port()}/games")
    assert "Connection refused" in line
    assert "hunter2" not in line


def test_a_file_that_is_no_database(tmp_path):
    notes = tmp_path / "notes.txt"
    notes.write_text("Buy cards.\n" * 100)
    assert "is not a Tailcut database" in refusal("--database", notes)
    assert notes.read_text() == "Buy cards.\n" * 100


def test_somebody_elses_sqlite_file_is_left_alone(tmp_path):
    path = tmp_path / "shop.db"
    with closing(sqlite3.connect(path)) as connection:
        connection.execute("CREATE TABLE orders (id)")
    before = path.read_bytes()
    assert "is not a Tailcut database" in refusal("--database", path)
    assert path.read_bytes() == before


def test_somebody_elses_tables_in_postgresql(cluster):
    url = cluster.new_database()
    with psycopg.connect(url) as connection:
        connection.execute("CREATE TABLE players (shirt integer)")
    assert "is not a Tailcut database" in refusal("--database", url)


@pytest.mark.parametrize(
    ("location", "cause"),
    [("", "is a folder"), ("/none/new.db", "No such file"), (None, "postgresql://")],
)
def test_a_place_that_cannot_hold_a_database(tmp_path, location, cause):
    place = "mysql://127.0.0.1/games" if location is None else f"{tmp_path}{location}"
    assert cause in refusal("--database", place)


@pytest.mark.parametrize("value", ["false", "0", "no", "off", ""])
def test_a_demo_that_is_turned_off_adds_no_game(tmp_path, start_server, value):
    assert start_server(tmp_path / "new.db", demo=value).spectator.items("/v1/games") == []
