"""Making rulings, for the operator's commands."""

import re
from collections.abc import Iterable, Sequence
from datetime import datetime
from typing import NamedTuple

from eventsourcing.persistence import IntegrityError

from tailcut_domain.refusal import Refusal, invalid
from tailcut_projections.rulings import LIFTS, RulingType, tag_digest
from tailcut_projections.transparency.statements import concealed
from tailcut_service.followers.follower import catch_up
from tailcut_service.rulings.enforcer import Enforcer
from tailcut_service.runtime.clock import now
from tailcut_service.store.errors import StoreError, UnreadableGame
from tailcut_service.store.ids import GAME_ID_PATTERN, TOURNAMENT_ID_PATTERN, could_be_id
from tailcut_service.store.log import no_such_game
from tailcut_service.store.players import Account
from tailcut_service.store.rulings import Case, Cases
from tailcut_service.store.store import Store
from tailcut_service.tournaments.contests import Contests

_REMOVED = "[removed]"
_ANY_ID = re.compile(f"(?P<game>{GAME_ID_PATTERN})|{TOURNAMENT_ID_PATTERN}")


class Subject(NamedTuple):
    """What a ruling is about."""

    id: str
    public_id: str
    """The id as the list of rulings may show it."""
    removed: str | None = None
    """A name, tag or id that the ruling's reason must not repeat."""


def player_subject(account: Account) -> Subject:
    """Return a player as a subject. No reason repeats the name, which may be removed later."""
    return Subject(account.id, account.id, account.name)


def tag_subject(tag: str) -> Subject:
    return Subject(tag_digest(tag), tag_digest(tag), tag)


def game_subject(store: Store, game_id: str) -> Subject:
    """Return an ended game as a subject, or refuse."""
    try:
        if not could_be_id(game_id):
            raise no_such_game()
        table = store.log.game(game_id).folded()
    except Refusal as refusal:
        raise invalid(f"{game_id[:64]!r}: {refusal.detail}") from None
    if not table.ended:
        raise invalid(f"{game_id} has not ended. Wait for that, or use tailcut abort.")
    if table.setup.visibility == "public":
        return Subject(game_id, game_id)
    return Subject(game_id, concealed(game_id), game_id)


def rule(store: Store, kind: RulingType, subjects: Sequence[Subject], reason: str) -> list[Subject]:
    """Record a ruling on each subject that it would change, all or none, and put them in force.

    Return those subjects. Servers hear of the rulings with their next request.
    """
    cases, at, ruled = Cases(store.recorder), now(), {}
    reason = _ANY_ID.sub(lambda it: it[0] if _is_public(store, it) else _REMOVED, reason)
    for subject in subjects:
        reason = _without(subject.removed, reason)
    for subject in subjects:
        case = cases.case_of(subject.id, at)
        # A name may be replaced again, but no other sanction is imposed twice.
        if (
            case.in_force & {*LIFTS[kind]}
            if kind in LIFTS
            else kind not in case.in_force - {"renamed"}
        ):
            details = {"subject": subject.id, "public_subject": subject.public_id, "reason": reason}
            case.trigger_event(
                Case.Ruled, timestamp=datetime.fromisoformat(at), type=kind, **details
            )
            ruled[subject] = case
    try:
        cases.save(*ruled.values())
    except IntegrityError:
        raise StoreError("Another ruling was made at the same moment. Try again.") from None
    for _ in catch_up(store, Enforcer(cases)):
        pass
    return list(ruled)


def void_as_imported(store: Store, game_ids: Iterable[str]) -> int:
    """Void the games whose exports were marked so, and return how many that has changed.

    A file has no say over a game that was played here, or on which this operator has ruled.
    """
    imported = (
        game_subject(store, it) for it in game_ids if store.log.game(it).first.notes.imported
    )
    subjects = [it for it in imported if not store.sanctions.rulings(0, 1, it.public_id)]
    return len(rule(store, "voided", subjects, "It was void where it came from."))


def _is_public(store: Store, mention: re.Match[str]) -> bool:
    """Return whether an id in a reason is known to be that of a public game or tournament."""
    try:
        if mention["game"]:
            return store.log.game(mention[0]).folded().setup.visibility == "public"
        return Contests(store).load(mention[0]).terms.visibility == "public"
    except (Refusal, UnreadableGame):  # It may be an unlisted one that is mistyped or damaged.
        return False


def _without(removed: str | None, reason: str) -> str:
    if not removed:
        return reason
    return re.sub(rf"(?<!\w){re.escape(removed)}(?!\w)", _REMOVED, reason, flags=re.IGNORECASE)
