"""The index of tournaments: for lists, and for finding those that need the server's attention."""

from collections.abc import Sequence
from typing import NamedTuple

import msgspec
from eventsourcing.persistence import Notification

from tailcut_domain.table.records import Instant
from tailcut_projections.tournaments.overview import TournamentSummary
from tailcut_service.readmodels.generations import Generation, ReadModel, read
from tailcut_service.readmodels.layout import Layout
from tailcut_service.store.sql import Row, Sql, Statement, inserts, marks
from tailcut_service.store.store import Store
from tailcut_service.tournaments.aggregate import STREAM_PREFIX, TOPICS
from tailcut_service.tournaments.contests import Contests
from tailcut_service.tournaments.rules import due_at
from tailcut_service.tournaments.views import as_shown, summary_of

_UNFINISHED = "status IN ('open', 'playing')"
_TABLES = {
    "tournaments": Layout(
        dict.fromkeys(
            ("id", "created_at", "ruleset", "status", "visibility", "host", "due", "summary"), str
        ),
        key=("id",),
        indexes=("created_at, id", "status, created_at, id", "host, created_at, id", "due"),
    ),
    "people": Layout(
        {"tournament": str, "player": str}, key=("tournament", "player"), indexes=("player",)
    ),
}
_decode_summary = msgspec.json.Decoder(TournamentSummary).decode


class TournamentSearch(NamedTuple):
    """The filters of a search for tournaments. None or False leaves a filter out."""

    caller: str | None
    ruleset: str | None
    status: str | None
    host: str | None
    mine: bool


def _records_read(notification: Notification) -> int:
    """Return a tenth of the events so far, since a batch reads each tournament only once."""
    return 1 + notification.originator_version // 10


def _project(
    store: Store, generation: Generation, batch: Sequence[Notification]
) -> list[Statement]:
    """Write each touched tournament's rows afresh."""
    contests, changes = Contests(store), []
    tournaments, people = map(generation.table, _TABLES)
    for stream in dict.fromkeys(str(it.originator_id) for it in batch):
        contest = contests.load(stream.removeprefix(STREAM_PREFIX))
        it = summary_of(contest)
        row = it.id, it.created_at, it.ruleset, it.status, it.visibility, it.host, due_at(contest)
        changes += [
            Statement(f"DELETE FROM {tournaments} WHERE id = ?", [it.id]),
            Statement(f"DELETE FROM {people} WHERE tournament = ?", [it.id]),
            *inserts(tournaments, [(*row, msgspec.json.encode(it).decode())]),
            *inserts(people, [(it.id, player) for player in sorted({it.host, *contest.entrants})]),
        ]
    return changes


TOURNAMENT_INDEX = ReadModel(
    name="tournaments",
    revision=1,
    tables=_TABLES,
    project=_project,
    topics=TOPICS,
    batch_size=100,
    records_read=_records_read,
)


def find_tournaments(
    store: Store, search: TournamentSearch, before: tuple[str, str] | None, limit: int
) -> list[TournamentSummary]:
    """Return summaries, newest first. An unlisted tournament is found only by its own people."""
    own = "id IN (SELECT tournament FROM {people} WHERE player = ?)"
    conditions = {
        own if search.mine else f"(visibility = 'public' OR {own})": search.caller or "",
        "ruleset = ?": search.ruleset,
        "status = ?": search.status,
        "host = ?": search.host,
    }
    given = {condition: value for condition, value in conditions.items() if value is not None}
    where = " AND ".join([*given, "(created_at, id) < (?, ?)"])
    found = _select(
        store,
        f"summary FROM {{tournaments}} WHERE {where} ORDER BY created_at DESC, id DESC LIMIT ?",
        [*given.values(), *(before or ("~", "")), limit],
    )
    return as_shown(store, [_decode_summary(summary) for (summary,) in found])


def hosted_by(store: Store, host: str) -> int:
    """Return the number of a host's unfinished tournaments."""
    query = f"COUNT(*) FROM {{tournaments}} WHERE host = ? AND {_UNFINISHED}"
    return int(_select(store, query, [host])[0][0])


def involving(store: Store, players: Sequence[str]) -> list[str]:
    """Return the unfinished tournaments that any of these players hosts or has entered."""
    theirs = f"SELECT tournament FROM {{people}} WHERE player IN ({marks(players)})"
    query = f"id FROM {{tournaments}} WHERE id IN ({theirs}) AND {_UNFINISHED}"
    return [tournament for (tournament,) in _select(store, query, players)]


def overdue(store: Store, now: Instant) -> list[Row]:
    """Return the id and host of each tournament at which the server is due to act."""
    return _select(store, "id, host FROM {tournaments} WHERE due <= ? ORDER BY due", [now])


def _select(store: Store, query: str, parameters: Sequence[object]) -> list[Row]:
    def run(sql: Sql, generation: Generation) -> list[Row]:
        tables = {name: generation.table(name) for name in _TABLES}
        return sql.run(f"SELECT {query.format_map(tables)}", parameters)

    return read(store.database, TOURNAMENT_INDEX, run)
