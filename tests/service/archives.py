"""Putting games into files and databases, and running commands in this process."""

import json

from click.testing import CliRunner

from tailcut_domain.table.draft import Draft
from tailcut_domain.table.state import fold, initial
from tailcut_service.cli import main
from tailcut_service.runtime import damage
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write


def run(*arguments, stdin=None, may_crash=False, **environment):
    """A crash fails the test, unless it is expected."""
    damage.found.clear()  # As in a new process.
    runner = CliRunner(env={"TAILCUT_DATABASE": None} | environment, catch_exceptions=False)
    done = runner.invoke(main, list(map(str, arguments)), input=stdin)
    assert may_crash or "crashed before it had finished" not in done.stderr, done.stderr
    return done


def ruled(server, *arguments, reason="Against the club's rules"):
    """Give one of the operator's rulings, which must succeed, and return what it printed."""
    done = run(*arguments, "--reason", reason, "--database", server.database)
    assert (done.exit_code, done.stderr) == (0, ""), done.output
    return done.stdout


def as_lines(*exports):
    return "".join(json.dumps(export) + "\n" for export in exports)


def whole(game):
    """The write that stores all of a played game's records."""
    table = fold(initial(game.id, game.ruleset, game.records[0], game.notes), game.records[1:])
    draft = Draft(table, game.seed, table.at)
    draft.records = game.records
    return Write.of(draft)


def tamper(database, game_id, version, change):
    """Replace a row's text by what `change` makes of it. None deletes the row."""
    with Store(database) as store, store.database.transaction() as sql:
        where, row = "WHERE originator_id = ? AND originator_version = ?", [game_id, version]
        ((state,),) = sql.run(f"SELECT state FROM stored_events {where}", row)
        if (changed := change(state)) is None:
            sql.run(f"DELETE FROM stored_events {where}", row)
        else:
            assert changed != state
            sql.run(f"UPDATE stored_events SET state = ? {where}", [changed, *row])


def store_games(database, *games):
    with Store(database) as store:
        for game in games:
            assert not store.log.append([whole(game)]).lost


def exported(database):
    done = run("export", "--database", database)
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout_bytes.splitlines()]
