"""Storing a game that came from a file."""

from typing import Literal, NamedTuple, cast

import msgspec

from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.notes import Notes, Origin, Tag, tidy_tag
from tailcut_domain.table.state import is_bot
from tailcut_projections.audit import audit
from tailcut_projections.audit.chain import is_id
from tailcut_projections.export import UnverifiedExport, players_in, records_of, ruleset_of
from tailcut_service.store import rows
from tailcut_service.store.errors import UnreadableGame
from tailcut_service.store.names import is_name
from tailcut_service.store.store import Store
from tailcut_service.store.writes import Write


class Verdict(NamedTuple):
    """What became of one game in an import."""

    result: Literal["imported", "skipped", "refused"]
    remark: str | None = None


def import_game(store: Store, export: UnverifiedExport) -> Verdict:
    """Audit an export, and store all of it in one transaction or none of it."""
    report = audit(export, store.registry)
    if not report.valid:
        return Verdict("refused", report.checks[0].detail)
    if known := _compare_with_stored(store, export):
        return known
    records = records_of(export, ruleset_of(export, store.registry))
    people = [id_ for id_ in players_in(record.event for record in records) if not is_bot(id_)]
    names = {id_: export.players.get(id_) for id_ in people}
    unfit = [id_ for id_, name in names.items() if name is not None and not is_name(name)]
    # Players go first, so that nobody ever sees the game without its names.
    store.players.introduce(names | dict.fromkeys(unfit))
    seed = bytes.fromhex(cast(GameEnded, records[-1].event).seed)
    stored = rows.encode(export.id, records, seed, notes=notes_of(export, imported=True))
    write = Write(export.id, stored).as_packed()
    if store.log.append([write]).lost:
        return cast(Verdict, _compare_with_stored(store, export))
    remark = f"Left out the name of {', '.join(unfit)}: a name is 1 to 40 printable characters."
    return Verdict("imported", remark if unfit else None)


def notes_of(export: UnverifiedExport, *, imported: bool) -> Notes:
    """Return the notes that an export gives for a game that has passed the audit."""
    return Notes(tag=read_tag(export.tag), imported=imported, origin=_origin(export))


def read_tag(given: object) -> str | None:
    """Return an export's tag, or None if the field holds something else, which is no error."""
    try:
        return tidy_tag(msgspec.convert(given, Tag))
    except (msgspec.ValidationError, UnicodeError):
        return None


def _origin(export: UnverifiedExport) -> Origin | None:
    """Return the origin that a fork's export names, which it does only for a public game."""
    match export.forked_from:
        case {"game": str(game)} if is_id(game) and "fork" in export.records[0]["event"]:
            return Origin(game)
    return None


def _compare_with_stored(store: Store, export: UnverifiedExport) -> Verdict | None:
    """Return the verdict on an export whose id is taken, or None. The last hash decides."""
    if not store.log.last(export.id):
        return None
    try:
        if store.log.game(export.id).records[-1].hash == export.records[-1]["hash"]:
            return Verdict("skipped")
    except UnreadableGame as stored:
        return Verdict("refused", f"The database holds this id already. {stored}")
    return Verdict("refused", "The database holds a different game under this id.")
