from tests import chaos
from tests.postgres import Cluster


def test_no_move_is_lost_or_doubled_on_sqlite(new_database):
    counts = chaos.run(new_database("sqlite"), None, kills=3, tables=3, seed=1)
    assert min(counts["retries"], counts["acknowledged moves"]) > 0


def test_no_move_is_lost_or_doubled_on_postgresql():
    with Cluster() as cluster:
        counts = chaos.run(cluster.create().start().url(), cluster, kills=3, tables=3, seed=1)
    assert min(counts["retries"], counts["acknowledged moves"], counts["PostgreSQL restarts"]) > 0
