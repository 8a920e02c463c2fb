import pytest

from tests.servers import Server
from tests.service.archives import run, store_games
from tests.transparency.following import entries_of
from tests.transparency.watched import GAMES, UNLISTED


@pytest.fixture(scope="module")
def honest(new_database):
    database = new_database("sqlite")
    store_games(database, *GAMES[:3], UNLISTED)
    with Server(database) as server:
        entries_of(server.spectator)
        yield server


@pytest.fixture
def copy(honest, new_database):
    """Makes a database with the honest server's key and log, for an operator to spoil."""

    def make():
        database = new_database("sqlite")
        assert run("copy", "--database", honest.database, "--to", database).exit_code == 0
        return database

    return make


@pytest.fixture
def monitor(tmp_path):
    return lambda server, *flags: run("monitor", server.url, "--state", tmp_path / "state", *flags)
