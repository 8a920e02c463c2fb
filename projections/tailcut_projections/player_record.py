"""What a player's client sent and saw, and comparing a game with it. docs/audit.md specifies it."""

from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import Annotated, Any, Literal, NamedTuple

from msgspec import Meta, Struct

from tailcut_domain.messages import Move, as_json
from tailcut_domain.registry import Registry
from tailcut_domain.table.events import PlayerJoined, PlayerLeft
from tailcut_domain.table.state import evolve, initial, is_bot
from tailcut_projections.export import UnverifiedExport, records_of, ruleset_of
from tailcut_projections.story.words import counted

FORMAT: Literal["tailcut-record/1"] = "tailcut-record/1"
JOIN, LEAVE = "join", "leave"

Json = dict[str, Any]
_Version = Annotated[int, Meta(ge=1)]


class Sent(Struct):
    """A join, a move or a leave that the client asked for, and that was not refused."""

    action: Json
    after: Annotated[int, Meta(ge=0)]
    """The last version that the client had read, or 0 if the client had not seen the game."""
    reached: _Version | None = None
    """The version of the server's reply, or None if no reply came."""


class Seen(Struct):
    """A game's hash and the player's hand, as the server showed them at one version."""

    version: _Version
    hash: str
    hand: list[str]


class PlayerRecord(Struct):
    """A player's own notes of what they sent to a game, and of what the server showed them.

    The browser and `tailcut bot` keep these notes, to compare with the game's export. The notes
    cover the game from the first version in `seen` onwards.
    """

    format: Literal["tailcut-record/1"]
    game: str
    player: str
    commitment: str
    seen: Annotated[list[Seen], Meta(min_length=1)]
    sent: list[Sent]
    start_proof: str | None = None


class Comparison(NamedTuple):
    """How a game stands against a player's record, in sentences for that player."""

    differences: list[str]
    remark: str
    """What the agreement shows, if there are no differences."""


class _Deed(NamedTuple):
    """Something that a game has in the player's name, as the action that would cause it."""

    action: Json
    by_bot: bool


def hand_in(view: Json | None, seat: int | None) -> list[str]:
    return [] if view is None or seat is None else list(view["hands"][seat])


def seating_differences(own: PlayerRecord, records: Sequence[Json]) -> Iterator[str]:
    """Yield what differs in the commitment, the entropy and the hashes, which needs no rules."""
    if records[0]["event"].get("commitment") != own.commitment:
        yield "The game's commitment is not the one that you read, so its seed was changed."
    for sent in own.sent:
        if sent.action.get("type") == JOIN and sent.reached:
            ours, seating = sent.action.get("entropy"), _last_seating(own, records[: sent.reached])
            if seating is None:
                yield "The server accepted your join, and the game does not have it."
            elif (stored := seating["event"].get("entropy", ours)) != ours:
                yield f"You sent the entropy {ours!r}, and the game has {stored!r} in its place."
    for seen in own.seen:
        if seen.version > len(records) or records[seen.version - 1]["hash"] != seen.hash:
            yield f"The game up to record {seen.version} is not the one that you were shown."
            break


def compare(own: PlayerRecord, export: UnverifiedExport, registry: Registry) -> Comparison:
    """Compare a player's record with an export that has passed the audit."""
    hands, deeds = _as_played(own, export, registry)
    differences = list(seating_differences(own, export.records))
    for seen in own.seen:
        if sorted(seen.hand) != sorted(held := hands.get(seen.version, seen.hand)):
            differences.append(
                f"At record {seen.version} you were shown {_cards(seen.hand)}, "
                f"and the game gives you {_cards(held)}."
            )
            break
    missing, matched = [], 0
    for sent in sorted(own.sent, key=lambda it: it.reached is None):
        span = range(sent.after + 1, min(sent.reached or 2**31, len(export.records)) + 1)
        version = next((it for it in span if it in deeds and deeds[it].action == sent.action), 0)
        is_move = sent.action.get("type") != JOIN
        if deeds.pop(version, None):
            matched += is_move
        elif sent.reached and is_move:
            missing.append(sent)
    if missing:
        differences.append(
            f"The game lacks {counted(len(missing), 'move')} that you sent and the server "
            f"accepted. The first followed record {missing[0].after}."
        )
    others = {version: it for version, it in deeds.items() if version > own.seen[0].version}
    if unsent := [version for version, it in others.items() if not it.by_bot]:
        differences.append(
            f"The game has {counted(len(unsent), 'move')} in your name that this client did not "
            f"send. The first is record {unsent[0]}. Unless you also played from elsewhere, "
            "somebody else has moved for you."
        )
    stand_in = f" A bot made {counted(len(others), 'move')} for you." if others else ""
    return Comparison(
        differences,
        f"The game has the cards that you saw, and the {counted(matched, 'move')} that you sent "
        f"after record {own.seen[0].version}.{stand_in} {_about_entropy(own, export.records)}",
    )


def _as_played(
    own: PlayerRecord, export: UnverifiedExport, registry: Registry
) -> tuple[dict[int, list[str]], dict[int, _Deed]]:
    """Return, by version, the player's true hand where one was seen, and the player's deeds."""
    ruleset = ruleset_of(export, registry)
    first, *rest = records_of(export, ruleset)
    table, wanted = initial(export.id, ruleset, first), {seen.version for seen in own.seen}
    hands, deeds = {}, {}
    for record in rest:
        match record.event:
            case PlayerJoined(_, own.player, entropy):
                deeds[record.version] = _Deed({"type": JOIN, "entropy": entropy}, False)
            case PlayerLeft(_, own.player):
                deeds[record.version] = _Deed({"type": LEAVE}, False)
            case Move(seat) as move if seat == table.seat_of(own.player):
                action = as_json(ruleset.action_of(move))
                deeds[record.version] = _Deed(action, table.bot_moves_for(seat))
        table = evolve(table, record)
        if record.version in wanted:
            view = as_json(ruleset.view(table.state, "all")) if table.started else None
            hands[record.version] = hand_in(view, table.seat_of(own.player))
    return hands, deeds


def _last_seating(own: PlayerRecord, records: Sequence[Json]) -> Json | None:
    for record in reversed(records):
        match record["event"]:
            case {"type": "PlayerJoined" | "PlayerTookOver", "player": own.player}:
                return record
    return None


def _about_entropy(own: PlayerRecord, records: Sequence[Json]) -> str:
    stored = (_last_seating(own, records) or {"event": {}})["event"]
    ours = {"type": JOIN, "entropy": stored.get("entropy")}
    sent = next((it for it in own.sent if it.action == ours), None)
    if sent is None or not ours["entropy"] or records[0]["event"]["practice"]:
        return "No entropy from this record went into the deals."
    if not sent.after:
        return "Your entropy went into the deals, but you sent it before you read the commitment."
    later = (record["event"] for record in records[sent.after :])
    for event in takewhile(lambda it: it["type"] != "GameStarted", later):
        # A leave counts too, since it takes a seat's entropy out of the deals.
        is_seating = event["type"] in ("PlayerJoined", "PlayerLeft")
        if is_seating and event is not stored and not is_bot(event["player"]):
            return "Your entropy went into the deals, but others came or went after you had looked."
    return "Your entropy came last, after you read the commitment, so nobody chose the deals."


def _cards(hand: Sequence[str]) -> str:
    return " ".join(hand)[:200] or "no cards"
