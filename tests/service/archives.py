"""Putting games into files and databases, and running commands in this process."""

import json

from click.testing import CliRunner

from tailcut_service.cli import main
from tailcut_service.store import rows
from tailcut_service.store.store import Store


def run(*arguments, stdin=None, **environment):
    """An exception that would be a traceback fails the test."""
    runner = CliRunner(env={"TAILCUT_DATABASE": None} | environment, catch_exceptions=False)
    return runner.invoke(main, list(map(str, arguments)), input=stdin)


def as_lines(*exports):
    return "".join(json.dumps(export) + "\n" for export in exports)


def store_games(database, *games):
    with Store(database) as store:
        for game in games:
            assert not store.log.append([rows.encode(game.id, game.records, game.seed)]).lost


def exported(database):
    done = run("export", "--database", database)
    assert done.exit_code == 0, done.output
    return [json.loads(line) for line in done.stdout_bytes.splitlines()]
