"""What a dishonest operator can do to a database."""

import msgspec
from eventsourcing.persistence import Tracking

from tailcut_domain.messages import as_json
from tailcut_domain.table import seating
from tailcut_domain.table.draft import Draft
from tailcut_domain.table.records import link
from tailcut_domain.table.state import fold
from tailcut_projections.transparency.statements import Checkpoint, LogEntry, Proof, concealed
from tailcut_service.followers.follower import catch_up
from tailcut_service.store.store import Store
from tailcut_service.store.tree import PUBLIC_LOG, Addition, add_entries
from tailcut_service.store.writes import Write
from tailcut_service.transparency.keys import load_signer
from tailcut_service.transparency.sequencer import Sequencer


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
                add_entries([Addition(it.game, it.version, it) for it in entries], transaction)


def log_unlisted(database, *names):
    """Enter the ends of unlisted games that never were, about which no monitor can ask."""
    log(database, *(LogEntry("ended", concealed(name), 9, "0" * 64) for name in names))
    return database


def log(database, *entries):
    """Add entries to the log, whatever it holds already."""
    with Store(database) as store, store.database.transaction(lock=PUBLIC_LOG) as transaction:
        numbered = enumerate(entries, store.tree.head().size)
        add_entries([Addition("made up", number, it) for number, it in numbered], transaction)


def checkpoint_in(database, key_file=None):
    """What a server on this database would sign."""
    with Store(database) as store:
        list(catch_up(store, Sequencer()))
        tree = store.tree.of_size(store.tree.head().size)
        return Checkpoint(tree.size, tree.root()).signed(load_signer(store, key_file, None))


def proof_in(database, game_id):
    """The last entry of a game, and its proof."""
    checkpoint = checkpoint_in(database)
    with Store(database) as store:
        *_, (number, entry) = store.tree.entries_of(game_id).items()
        path = store.tree.of_size(store.tree.head().size).audit_path(number)
    return {"entry": entry.line, "proof": str(Proof(number, path, checkpoint))}


def rehashed(game, version, **changes):
    """The game with changes to one event, as plain values that this release need not know."""
    previous, records = game.id, []
    for record in game.records:
        event = as_json(record.event) | (changes if record.version == version else {})
        previous = link(game.seed, previous, record.version, record.at, event)
        records.append(
            {"version": record.version, "at": record.at, "event": event, "hash": previous}
        )
    return records


def overwrite(database, game_id, records):
    """Put other records in a game's rows, which keep their seed and their places."""
    where = "WHERE originator_id = ? AND originator_version = ?"
    with Store(database) as store, store.database.transaction() as transaction:
        for row, record in zip(store.log.read(game_id), records, strict=True):
            state = msgspec.json.encode(msgspec.json.decode(row) | record)
            values = [state, record["event"]["type"], game_id, record["version"]]
            transaction.run(f"UPDATE stored_events SET state = ?, topic = ? {where}", values)
