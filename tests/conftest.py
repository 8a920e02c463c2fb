import gc
import tempfile
from contextlib import ExitStack, closing
from itertools import cycle
from pathlib import Path

import pytest

pytest.register_assert_rewrite(
    "tests.chaos", "tests.client", "tests.servers", "tests.transparency.following"
)

from tests.clock import SettableClock  # noqa: E402
from tests.forking import Zygote  # noqa: E402
from tests.postgres import Cluster, memory_folder  # noqa: E402
from tests.servers import ROOT, SERVE, Server, clean_environment  # noqa: E402

BACKENDS = ["sqlite", "postgresql"]

# Of these files, --quick runs what is not slow and needs neither PostgreSQL nor its own server.
QUICK = ("tests/domain/", "tests/projections/", "tests/service/", "tests/released/test_released")
NOT_QUICK = ("postgres", "test_openapi", "test_chaos", "test_fair_share", "test_what_viewers_see")


def pytest_addoption(parser):
    parser.addoption("--quick", action="store_true", help="about two minutes, with no network")
    parser.addoption("--with-slow", action="store_true", help="keep the slow tests in --quick")


def pytest_collection_modifyitems(config, items):
    def is_quick(item):
        slow = item.get_closest_marker("slow") and not config.getoption("--with-slow")
        excluded = any(word in item.nodeid for word in NOT_QUICK)
        heavy = {"cluster", "start_server"}.intersection(item.fixturenames)
        return item.nodeid.startswith(QUICK) and not (slow or excluded or heavy)

    if config.getoption("--quick"):
        config.hook.pytest_deselected(items=[item for item in items if not is_quick(item)])
        items[:] = filter(is_quick, items)


def pytest_collection_finish():
    """Spare the garbage collector from walking all that the test files have imported."""
    gc.freeze()
    gc.set_threshold(10_000)


@pytest.fixture(scope="session", autouse=True)
def zygotes():
    """Two zygotes take turns, so that two servers of one test differ in their hash seeds."""
    environment = clean_environment()
    with closing(Zygote(ROOT, environment)) as one, closing(Zygote(ROOT, environment)) as other:
        Server.zygotes = cycle([one, other])
        yield


@pytest.fixture(scope="session")
def cluster():
    """Shared, so a test that stops PostgreSQL makes a Cluster of its own."""
    with Cluster(memory_folder()) as cluster:
        yield cluster.create().start("fsync=off")  # Synced, its databases take a minute to delete.


@pytest.fixture(scope="session")
def new_database(request):
    """Makes an empty database of the named kind, and returns its path or URL."""

    def make(backend):
        if backend == "postgresql":
            if request.config.getoption("--quick"):
                pytest.skip("--quick leaves PostgreSQL out")
            return request.getfixturevalue("cluster").new_database()
        return str(Path(tempfile.mkdtemp(dir=folder), "tailcut.db"))

    with tempfile.TemporaryDirectory(prefix="tailcut-sqlite-", dir=memory_folder()) as folder:
        yield make


@pytest.fixture(params=BACKENDS)
def database(request, new_database):
    """An empty database of each kind."""
    return new_database(request.param)


@pytest.fixture(scope="session")
def server(new_database):
    """A server on SQLite that many tests share. They must not stop it, or expect it to be empty.

    It is started as a user would start it, and is not forked.
    """
    with Server(new_database("sqlite"), program=SERVE) as server:
        yield server


@pytest.fixture(scope="session", params=BACKENDS)
def pair(request, new_database):
    """Two shared servers on one database, of each kind."""
    database = new_database(request.param)
    with Server(database) as one, Server(database) as other:
        yield one, other


@pytest.fixture
def clock(tmp_path):
    return SettableClock(tmp_path / "clock")


@pytest.fixture
def start_server():
    """Starts servers of this test's own, and kills them afterwards."""
    with ExitStack() as running:
        yield lambda database, **settings: running.enter_context(Server(database, **settings))
