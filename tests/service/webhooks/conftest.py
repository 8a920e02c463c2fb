"""The servers and the receiver that the tests of webhooks use."""

import pytest

from tests.conftest import BACKENDS
from tests.receiver import LOOPBACK, Receiver
from tests.servers import Server


@pytest.fixture(scope="module", params=BACKENDS)
def two(request, new_database):
    database = new_database(request.param)
    with (
        Server(database, webhook_networks=LOOPBACK) as one,
        Server(database, webhook_networks=LOOPBACK) as other,
    ):
        yield one, other
        assert '"level":"error"' not in one.output() + other.output()


@pytest.fixture
def receiver():
    with Receiver() as receiver:
        yield receiver
