"""Noticing a game that has started and will never be seen to end."""

import time
from datetime import datetime
from typing import Annotated

from msgspec import Meta, Struct

from tailcut_domain.table.clock import MOST_TURN_SECONDS
from tailcut_service.monitor.findings import Findings
from tailcut_service.monitor.state import Known
from tailcut_service.remote.client import Refused, Remote

_Time = Annotated[datetime, Meta(tz=True)] | None


class _Seen(Struct):
    version: Annotated[int, Meta(ge=1, le=2**31)]
    deadline: _Time = None
    held_until: _Time = None


def check_progress(remote: Remote, findings: Findings, game: Known, grace: float) -> Known:
    """Report a started game that is withheld or overdue. Ask again only once a move is due."""
    now, subject = time.time(), f"overdue {game.digest}"
    if now < game.due + grace and game.version:
        return game
    try:
        seen = remote.get(f"/games/{game.id}", _Seen)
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
