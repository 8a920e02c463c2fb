"""One look at a server: its key, its log, its feed, and then whatever that leaves open."""

from collections.abc import Callable
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from tailcut_projections.story.words import counted
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_service.monitor.ended_games import EndedGames
from tailcut_service.monitor.findings import Findings, TooMany
from tailcut_service.monitor.live_games import check_progress
from tailcut_service.monitor.log_copy import Diverged, LogCopy
from tailcut_service.monitor.state import State, StateError
from tailcut_service.remote.client import Remote, RemoteError


class _LogInfo(Struct):
    key: str


class Look(NamedTuple):
    """The result of one look at a server, with the number of findings that stand."""

    summary: str
    findings: int
    trouble: str | None
    """The reason that some checks could not be made, or None if all were."""


def look(
    remote: Remote, state: State, pinned: Verifier | None, grace: float, tell: Callable[[str], None]
) -> Look:
    """Check a server once, calling `tell` with the text of each new finding."""
    trouble = None
    try:
        _check(remote, state, pinned, grace, tell)
    except (RemoteError, TooMany) as error:
        trouble = str(error)
    state.db.commit()
    size, audited, aborted, unlisted = (
        state.fact(name) or 0 for name in ("indexed", "audited", "aborted", "unlisted")
    )
    summary = (
        f"The log has {size:,} {'entry' if size == 1 else 'entries'}. {counted(audited, 'game')} "
        f"audited, {aborted:,} of them aborted. {unlisted:,} more unlisted."
    )
    return Look(summary, len(state.findings()), trouble)


def _check(
    remote: Remote, state: State, pinned: Verifier | None, grace: float, tell: Callable[[str], None]
) -> None:
    try:
        offered = Verifier.read(remote.get("/log", _LogInfo).key)
    except Unproven:
        raise RemoteError("/log answered with a key that is malformed.") from None
    key = Verifier.read(state.fact("key") or str(pinned or offered))
    if pinned and str(pinned) != str(key):
        raise StateError(f"it belongs to the key {key}. Give each log a folder of its own")
    findings = Findings(state, key, tell)
    if str(offered) != str(key):
        findings.add("key", f"The server's key is {str(offered)[:300]}, and not {key}.")
        return
    state.note("key", str(key))
    findings.clear("key")
    with suppress(Diverged):
        _check_games(remote, state, LogCopy(remote, state, key, findings), findings, grace)


def _check_games(
    remote: Remote, state: State, log: LogCopy, findings: Findings, grace: float
) -> None:
    log.catch_up()
    # Only what ended before the feed was read must have been in it.
    size, ended, last = log.size, EndedGames(remote, state, log, findings), ""
    ended.read_feed()
    while games := state.unsettled(last):
        for game in games:
            if game.ended is not None and game.ended < size:
                ended.ask_for(game, game.id or "")
            elif game.ended is None and not game.fed:
                state.keep_game(check_progress(remote, findings, game, grace))
        state.db.commit()
        last = games[-1].digest
    if ended.too_new:
        raise RemoteError("Some games need a newer release than this one. Upgrade Tailcut.")
