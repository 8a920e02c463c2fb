from functools import partial

import pytest

from tailcut_service.monitor import log_copy
from tests.servers import Server
from tests.service.archives import run, store_games
from tests.transparency.following import entries_of
from tests.transparency.impostor import Impostor
from tests.transparency.watched import GAMES, UNLISTED


@pytest.fixture(scope="session")
def honest(new_database):
    database = new_database("sqlite")
    store_games(database, *GAMES[:3], UNLISTED)
    with Server(database, archive_after="never") as server:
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


@pytest.fixture
def start_server(start_server):
    """Starts servers that pack no game, so that an operator can edit the rows."""
    return partial(start_server, archive_after="never")


@pytest.fixture(autouse=True)
def _brief_wait(monkeypatch):
    """A server's checkpoint has all that it has acknowledged, so a second look is enough."""
    monkeypatch.setattr(log_copy, "_LOGGED_WITHIN_SECONDS", 0.01)


@pytest.fixture(scope="session")
def key(honest):
    return honest.spectator.read("/v1/log")["key"]


@pytest.fixture
def impostor(honest):
    with Impostor(honest) as impostor:
        yield impostor


@pytest.fixture
def confirmed(key, tmp_path):
    def verify():
        (evidence,) = (tmp_path / "state").glob("evidence-*.json")
        done = run("verify", evidence, "--key", key)
        assert (done.exit_code, evidence.read_bytes().isascii()) == (0, True), done.output
        return done.stdout

    return verify
