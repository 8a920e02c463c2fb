"""Storing a game that came from a file."""

from typing import Literal, NamedTuple, cast

from tailcut_domain.table.events import GameEnded
from tailcut_domain.table.state import is_bot
from tailcut_projections.audit import audit
from tailcut_projections.export import Claim, players_in, records_of, ruleset_of
from tailcut_service.store import rows
from tailcut_service.store.names import is_name
from tailcut_service.store.store import Store


class Verdict(NamedTuple):
    result: Literal["imported", "skipped", "refused"]
    remark: str | None = None


def import_game(store: Store, claim: Claim) -> Verdict:
    """All of a valid game in one transaction, or none of it."""
    report = audit(claim, store.registry)
    if not report.valid:
        return Verdict("refused", report.checks[0].detail)
    if known := _compare_with_stored(store, claim):
        return known
    records = records_of(claim, ruleset_of(claim, store.registry))
    people = [id_ for id_ in players_in(record.event for record in records) if not is_bot(id_)]
    names = {id_: claim.players.get(id_) for id_ in people}
    unfit = [id_ for id_, name in names.items() if name is not None and not is_name(name)]
    # Players go first, so that nobody ever sees the game without its names.
    store.players.introduce(names | dict.fromkeys(unfit))
    seed = bytes.fromhex(cast(GameEnded, records[-1].event).seed)
    if store.log.append([rows.encode(claim.id, records, seed)]).lost:
        return cast(Verdict, _compare_with_stored(store, claim))
    remark = f"Left out the name of {', '.join(unfit)}: a name is 1 to 40 printable characters."
    return Verdict("imported", remark if unfit else None)


def _compare_with_stored(store: Store, claim: Claim) -> Verdict | None:
    """The last hash stands for a game's whole history."""
    if not (stored := store.log.read(claim.id)):
        return None
    if store.log.decode(claim.id, stored).records[-1].hash == claim.records[-1]["hash"]:
        return Verdict("skipped")
    return Verdict("refused", "The database holds a different game under this id.")
