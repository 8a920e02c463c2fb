"""Noticing a game in play whose start is not logged, or that will never be seen to end."""

import time
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.clock import MOST_TURN_SECONDS
from tailcut_projections.audit.chain import is_id
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.log_copy import LogCopy
from tailcut_service.monitor.state import Known, State
from tailcut_service.remote.client import Refused, Remote, RemoteError, decode

_PAGE, _MOST_PAGES = 1_000, 1_000

_Time = Annotated[datetime, Meta(tz=True)] | None


class _Seen(Struct):
    version: Annotated[int, Meta(ge=1, le=2**31)]
    deadline: _Time = None
    held_until: _Time = None


class _Listed(Struct):
    id: str


class _Page(Struct):
    items: list[_Listed]
    next: str | None


def check_starts(remote: Remote, state: State, log: LogCopy, findings: Findings) -> None:
    """Report each game that the server lists as in play, unless the log has its start in public."""
    cursor = None
    for _ in range(_MOST_PAGES):
        page = remote.get("/games", _Page, {"status": "playing", "limit": _PAGE, "cursor": cursor})
        seen_at = time.monotonic()
        for listed in page.items:
            if not is_id(listed.id):
                raise RemoteError("/games answered with a bad id.")
            game = log.wait_for(listed.id, lambda it: it.started is not None, seen_at)
            subject = f"unstarted {game.digest}"
            if game.started is None:
                findings.add(subject, f"{listed.id} is in play, but its start is not in the log.")
            elif game.id is None:
                findings.add(subject, f"{listed.id} is public, but is in the log as unlisted.")
                state.keep_game(game._replace(id=listed.id))
        if (cursor := page.next) is None:
            return
    raise RemoteError(f"/games lists more than {_MOST_PAGES:,} pages of games in play.")


def check_progress(remote: Remote, findings: Findings, game: Known, grace: float) -> Known:
    """Report a started game that is withheld or overdue. Ask again only once a move is due."""
    now, subject = time.time(), f"overdue {game.digest}"
    if now < game.due + grace and game.version:
        return game
    try:
        seen = decode(path := f"/games/{game.id}", remote.read_once(path), _Seen)
    except Refused as refused:
        if refused.status not in (403, 404, 410, 451, 500):
            raise
        findings.add(subject, f"{game.id} has started, and is now withheld: {refused}")
        return game
    if seen.version > game.version:
        # The server names the deadline, but cannot put it off past the longest turn.
        promised = seen.held_until or seen.deadline
        due = min(promised.timestamp() if promised else now, now + MOST_TURN_SECONDS)
        game = game._replace(version=seen.version, due=due)
    if now < game.due + grace:
        findings.clear(subject)
    else:
        late = f"{(now - game.due) / 3600:,.1f} hours"
        findings.add(subject, f"{game.id} has started, and is {late} overdue to move or end.")
    return game
