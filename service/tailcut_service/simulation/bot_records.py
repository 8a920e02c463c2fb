"""An online bot's own record of each game, with which it checks the server."""

import secrets
import threading
from collections.abc import Callable
from copy import deepcopy
from functools import partial
from pathlib import Path
from typing import Annotated, NamedTuple

import msgspec
from msgspec import Meta, Struct

from tailcut_domain.registry import RULESETS
from tailcut_projections.ascii_json import ascii_json
from tailcut_projections.audit import audit, needs_newer_release
from tailcut_projections.audit.chain import is_id
from tailcut_projections.export import UnverifiedExport
from tailcut_projections.player_record import (
    FORMAT,
    JOIN,
    LEAVE,
    Json,
    PlayerRecord,
    Seen,
    Sent,
    compare,
    hand_in,
    seating_differences,
)
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_projections.transparency.statements import Proof, concealed
from tailcut_service.remote.client import Query, Refused, Remote, RemoteError

KEEP_SECONDS = 20
"""For how long a queued bot's seat outlasts its last request."""

_IF_LACKING = {
    "entropy": "takes no entropy in matchmaking, so it alone chooses those deals",
    "keep_seconds": "takes no keep_seconds, so a killed bot stays in the queue",
}
_ENTROPY_BYTES = 16
_PAGE = 1_000
_MOST_PAGES_TO_A_JOIN = 12
_PASSING = (401, 429, 502, 503, 504)
"""The refusals that say nothing about a game."""


class Queued(NamedTuple):
    """A seat from matchmaking."""

    game: str
    ask_again: Callable[[], Json]
    """Repeats the request, which keeps the seat and never takes another."""


class RecordError(Exception):
    """The error for a record's file that cannot be read or written."""


class _Record(Struct):
    event: Json
    hash: str


class _Records(Struct):
    items: Annotated[list[_Record], Meta(min_length=1)]
    next: str | None = None


class _LogInfo(Struct):
    key: str


class RecordKeeper:
    """The part of an online bot through which every join, move and leave goes, to be recorded.

    It checks the entropy when the bot sits down, the log when a game starts, and the rest when the
    game ends. One thread at a time may visit each game, while another queues.
    """

    def __init__(
        self, remote: Remote, me: str, folder: Path | None, tell: Callable[[str], None]
    ) -> None:
        self._remote = remote
        self._me = me
        self._folder = folder
        self._tell = tell
        self._records: dict[str, PlayerRecord] = {}
        self._saving = threading.Lock()
        self._asked_for_proof: set[str] = set()
        self._lacks: set[str] = set()
        """The features that the server has turned out not to have."""
        self._queued_at: set[str] | None = None
        """The tables at which the bot may be waiting, where new entropy would not count."""
        self.differing: set[str] = set()
        """The games that have differed from their record."""

    def see(self, game: Json) -> None:
        """Note what the server shows of a game, if this is the first look or the hand is new."""
        hand = hand_in(game["view"], game["you"])
        if not (own := self._record_of(game["id"])) or own.seen[-1].hand != hand:
            self._save(self._note(game))

    def join(self, game: Json) -> Json:
        """Take a seat with fresh entropy, which counts unless the game has started."""
        path, body = f"/games/{game['id']}/join", {"entropy": secrets.token_hex(_ENTROPY_BYTES)}
        if game["status"] != "waiting":
            return self._remote.post(path, Json, body)
        own = self._note(game)  # Its hash stands for the others' entropy.
        joined = self.send(
            game, {"type": JOIN, **body}, lambda: self._remote.post(path, Json, body)
        )
        self._check_seating(own)
        return joined

    def queue(self, table: Json) -> Queued:
        """Ask matchmaking for a seat, with entropy and `keep_seconds` if the server takes them."""
        if self._queued_at is None:  # An earlier run may have left the bot seated.
            query: Query = {"player": self._me, "status": "waiting", "limit": _PAGE}
            listed = self._remote.get("/games", Json, query)["items"]
            self._queued_at = {it["id"] for it in listed}
        body = table | {"entropy": secrets.token_hex(_ENTROPY_BYTES), "keep_seconds": KEEP_SECONDS}
        game, ask_again = self._ask_for_seat(body)
        if "entropy" in body and game["id"] not in self._queued_at:
            self._queued_at.add(game["id"])
            own = self._note(game)
            own.sent.append(Sent({"type": JOIN, "entropy": body["entropy"]}, 0, game["version"]))
            if "keep_seconds" in body:  # That asks for a leave, should the bot fall silent.
                own.sent.append(Sent({"type": LEAVE}, game["version"]))
            self._save(own)
            self._check_seating(own)
        return Queued(game["id"], ask_again)

    def _ask_for_seat(self, body: Json) -> tuple[Json, Callable[[], Json]]:
        """Post to matchmaking, taking out of the body the fields that an older server lacks."""
        while True:
            ask = partial(self._remote.post, "/matchmaking", Json, body, key=secrets.token_hex(16))
            try:
                return ask(), ask
            except Refused as refused:
                unknown = [it for it in _IF_LACKING if it in body and it in refused.detail]
                if refused.code != "invalid_request" or not unknown:
                    raise
                self._lack(_IF_LACKING[unknown[0]])
                del body[unknown[0]]

    def send(self, game: Json, action: Json, post: Callable[[], Json]) -> Json:
        """Record an action before it is posted, since a kill may come before the reply does."""
        own = self._record_of(game["id"]) or self._note(game)
        own.sent.append(sent := Sent(action, game["version"]))
        self._save(own)
        try:
            reply = post()
        except Refused as refused:
            if refused.status < 500:
                own.sent.remove(sent)
            raise
        else:
            sent.reached = reply["version"]
        finally:
            self._save(own)
        return reply

    def check_start(self, game: Json) -> None:
        """Fetch, check and keep the proof that a game's start is in the log, once for each game."""
        own = self._record_of(game["id"])
        if not own or own.start_proof or own.game in self._asked_for_proof:
            return
        self._asked_for_proof.add(own.game)
        # The seat has been kept until the start, so nothing excuses a leave any more.
        own.sent = [it for it in own.sent if it.reached or it.action != {"type": LEAVE}]
        try:
            text = self._remote.read(f"/games/{own.game}/start-proof").decode(errors="replace")
            proof, key = Proof.read(text), Verifier.read(self._remote.get("/log", _LogInfo).key)
            proof.check(proof.entry, key)
            if proof.entry.game != (
                own.game if game["visibility"] == "public" else concealed(own.game)
            ):
                raise Unproven("the entry names another game, or hides a public one")
        except (Refused, Unproven) as error:
            status = error.status if isinstance(error, Refused) else None
            if status in _PASSING:
                raise
            if status == 404:
                self._lack("gives no proof that a game's start is in its log")
            else:
                self._differs(own, [f"The server has not proved that it logged the start: {error}"])
            return
        own.start_proof = text
        self._save(own)

    def close(self, game: Json) -> None:
        """Let go of a game's record, having compared it with the export if the game has ended."""
        own = self._record_of(game["id"])
        self._records.pop(game["id"], None)
        self._asked_for_proof.discard(game["id"])
        (self._queued_at or set()).discard(game["id"])
        if not (own and game["outcome"]):
            return
        try:
            export = self._remote.get(f"/games/{own.game}/export", UnverifiedExport)
        except Refused as error:
            if error.status in _PASSING:
                raise
            self._differs(own, [f"The server withholds its export: {error}"])
            return
        if export.id != own.game:
            self._differs(own, ["The server gave another game's export."])
        elif needs_newer_release(report := audit(export, RULESETS)):
            self._differs(own, list(seating_differences(own, export.records)))
            self._tell(f"The moves of {own.game} are not checked. {report.checks[0].detail}")
        elif not report.valid:
            self._differs(own, [f"The game fails its audit. {report.checks[0].detail}"])
        else:
            self._differs(own, compare(own, export, RULESETS).differences)

    def _check_seating(self, own: PlayerRecord) -> None:
        """Check a join at once. In a fork it follows the inherited records, perhaps pages on."""
        own = deepcopy(own)  # A visit may meanwhile see more than this reads.
        records: list[_Record] = []
        for _ in range(_MOST_PAGES_TO_A_JOIN):
            query = {"after": len(records), "limit": _PAGE}
            page = self._remote.get(f"/games/{own.game}/events", _Records, query)
            records += page.items
            if not page.next:
                break
        self._differs(own, list(seating_differences(own, msgspec.to_builtins(records))))

    def _note(self, game: Json) -> PlayerRecord:
        seen = Seen(game["version"], game["hash"], hand_in(game["view"], game["you"]))
        new = PlayerRecord(FORMAT, game["id"], self._me, game["commitment"], [seen], [])
        own = self._record_of(new.game) or self._records.setdefault(new.game, new)
        if own.seen[-1] != seen:
            own.seen.append(seen)
        return own

    def _record_of(self, game_id: str) -> PlayerRecord | None:
        if game_id not in self._records and (file := self._file(game_id)) and file.exists():
            try:
                own = msgspec.json.decode(file.read_bytes(), type=PlayerRecord)
            except (OSError, UnicodeError, msgspec.DecodeError) as error:
                raise RecordError(f"Cannot read the record in {file}: {error}.") from None
            self._records[game_id] = own
        return self._records.get(game_id)

    def _save(self, own: PlayerRecord) -> None:
        if file := self._file(own.game):
            try:
                file.parent.mkdir(parents=True, exist_ok=True)
                with self._saving:
                    (draft := file.with_suffix(".partial")).write_bytes(ascii_json(own) + b"\n")
                    draft.replace(file)
            except OSError as error:
                raise RecordError(f"Cannot write {file}: {error.strerror}.") from None

    def _file(self, game_id: str) -> Path | None:
        if not (is_id(game_id) and is_id(self._me)):
            raise RemoteError("The server has given an id that is malformed.")
        return self._folder and self._folder / f"{game_id}.{self._me}.json"

    def _differs(self, own: PlayerRecord, differences: list[str]) -> None:
        for difference in differences:
            self.differing.add(own.game)
            self._tell(f"{own.game} DIFFERS from what this bot sent and saw. {difference}")

    def _lack(self, what: str) -> None:
        if what not in self._lacks:
            self._lacks.add(what)
            self._tell(f"This server {what}. It may be of an older release.")
