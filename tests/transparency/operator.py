"""What a dishonest operator can do to a database."""

from eventsourcing.persistence import Tracking

from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import fold
from tailcut_projections.transparency.statements import LogEntry
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG, add_entries
from tailcut_service.store.writes import Write


def sql(database, statement, *parameters):
    with Store(database) as store, store.database.transaction() as transaction:
        return transaction.run(statement, parameters)


def hide(database, game_id):
    sql(database, "DELETE FROM stored_events WHERE originator_id = ?", game_id)
    sql(database, "DELETE FROM live_games WHERE game = ?", game_id)


def cut_short(database, game_id, cards=1):
    """An abort, properly hashed, takes the place of the last cards. The log does not hear of it."""
    with Store(database) as store:
        game = store.log.game(game_id)
        played = [it.version for it in game.records if type(it.event).__name__ == "CardPlayed"]
        table = fold(game.first, game.records[1 : played[-cards] - 1])
        draft = Draft(table, game.seed, table.at)
        draft.append(seating.abort(table, game.seed))
        where = "originator_id = ? AND originator_version > ?"
        sql(database, f"DELETE FROM stored_events WHERE {where}", game_id, table.version)
        sql(database, "DELETE FROM notices WHERE game = ?", game_id)
        store.log.append([Write.of(draft)])
    skip_ahead(database)


def skip_ahead(database):
    """Whatever the public log has not yet entered, it never will."""
    with Store(database) as store, store.database.transaction() as transaction:
        transaction.track(Tracking(PUBLIC_LOG, store.log.head()))


def add_made_up_entries(database, size):
    """Grow the public log to this size with entries for games that never were."""
    with Store(database) as store:
        for start in range(store.tree.head().size, size, 5_000):
            numbers = range(start, min(size, start + 5_000))
            entries = [LogEntry("ended", f"g_{n:020}", 350, f"{n:064x}") for n in numbers]
            with store.database.transaction(lock=PUBLIC_LOG) as transaction:
                add_entries(entries, transaction)
