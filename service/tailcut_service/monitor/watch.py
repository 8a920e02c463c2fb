"""A look at a server: its key, its log, its games, and then whatever that leaves open."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import NamedTuple

from msgspec import Struct

from tailcut_projections.story.words import counted
from tailcut_projections.transparency.signed_notes import Unproven, Verifier
from tailcut_service.monitor.checkpoints import Handed, keep_handed, reconcile
from tailcut_service.monitor.ended_games import EndedGames
from tailcut_service.monitor.findings import LOST, Findings, TooMany
from tailcut_service.monitor.handovers import KeyChange, Retired
from tailcut_service.monitor.live_games import check_progress, check_starts
from tailcut_service.monitor.log_copy import Diverged, LogCopy
from tailcut_service.monitor.state import State, StateError
from tailcut_service.monitor.troubles import Troubles
from tailcut_service.monitor.voidings import lists_for_mirrors
from tailcut_service.remote.client import Remote, RemoteError

_LATEST = "checkpoint.txt"


class _LogInfo(Struct):
    key: str
    retired_keys: list[Retired] = []


class Terms(NamedTuple):
    """What a monitor's owner has asked for."""

    pinned: Verifier | None
    grace: float
    """The seconds past its deadline after which a game in play is overdue."""
    recheck: int
    """The number of audited games that each look fetches again."""
    handed: Sequence[Handed]


class Look(NamedTuple):
    """The result of one look at a server, with the number of findings that stand."""

    summary: str
    findings: int
    trouble: str
    """The reason that some checks could not be made, which is empty if all were."""
    round_looks: int
    """The number of looks within which every audited game is checked again."""


class Watch:
    """The checks that `tailcut monitor` makes of a server's public log and its games.

    Each call of `look` is a round of checks. The command makes one, or with --follow repeats it.

    `tell` gets a line for each new finding and each change of key. A check that the server fails
    is noted, and the other checks are still made.
    """

    def __init__(
        self, remote: Remote, state: State, terms: Terms, tell: Callable[[str], None]
    ) -> None:
        self._remote = remote
        self._state = state
        self._terms = terms
        self._tell = tell
        self._handed = list(terms.handed)
        self._troubles = Troubles()
        self._published: dict[str, str] = {}
        if terms.pinned and str(terms.pinned) == state.fact("key"):
            self._findings_of(terms.pinned).clear_all(LOST)

    def look(self) -> Look:
        state, self._troubles = self._state, Troubles()
        try:
            self._check()
        except (RemoteError, TooMany) as error:
            self._troubles.add(str(error))
        state.db.commit()
        if note := state.fact("checkpoint"):
            self._publish({_LATEST: note} | lists_for_mirrors(state))
        size, audited, aborted, unlisted = (
            state.fact(name) or 0 for name in ("indexed", "audited", "aborted", "unlisted")
        )
        summary = (
            f"The log has {size:,} {'entry' if size == 1 else 'entries'}. "
            f"{counted(audited, 'game')} audited, {aborted:,} of them aborted. "
            f"{unlisted:,} more unlisted."
        )
        looks = -(-audited // self._terms.recheck)
        return Look(summary, len(state.findings()), str(self._troubles), looks)

    def _publish(self, files: dict[str, str]) -> None:
        """Write those of the files for other programs that have changed since the last look."""
        for name, text in files.items() - self._published.items():
            self._state.write_file(name, text.encode())
        self._published = files

    def _findings_of(self, key: Verifier) -> Findings:
        return Findings(self._state, key, lambda text: self._tell(f"FINDING: {text}"))

    def _copy_of(self, key: Verifier) -> tuple[LogCopy, Findings]:
        findings = self._findings_of(key)
        return LogCopy(self._remote, self._state, key, findings), findings

    def _check(self) -> None:
        state, pinned = self._state, self._terms.pinned
        if stored := state.fact("key"):  # This much needs no server.
            self._compare(*self._copy_of(Verifier.read(stored)), ())
        info = self._remote.get("/log", _LogInfo)
        try:
            offered, *retired = map(
                Verifier.read, [info.key, *(it.key for it in info.retired_keys)]
            )
        except Unproven:
            raise RemoteError("/log answered with a key that is malformed.") from None
        key = Verifier.read(stored) if stored else pinned or offered
        known = [*(state.fact("retired") or "").split(), str(key)]
        if pinned and str(pinned) not in known and not set(known) & set(map(str, retired)):
            raise StateError(f"it belongs to the key {key}. Give each log a folder of its own")
        if pinned and str(pinned) not in [*known, *map(str, [offered, *retired])]:
            raise StateError(f"it belongs to the key {key}, and --key is none of that log's keys")
        if str(offered) != str(key):
            change = KeyChange(state, *self._copy_of(key), offered, info.retired_keys)
            if not change.follow(known, pinned, self._tell):
                return
        state.note("key", str(offered))
        log, findings = self._copy_of(offered)
        findings.clear("key")
        with suppress(Diverged):
            self._check_log(log, findings, retired)
            self._check_games(log, findings)

    def _check_log(self, log: LogCopy, findings: Findings, retired: Sequence[Verifier]) -> None:
        is_current = False
        try:
            log.catch_up()
            is_current = True
        finally:
            self._compare(log, findings, retired, is_current=is_current)
            for handed in self._handed:
                self._troubles.add(f"{handed.source} is not signed with a key of this log.")

    def _compare(
        self,
        log: LogCopy,
        findings: Findings,
        retired: Sequence[Verifier],
        *,
        is_current: bool = False,
    ) -> None:
        """Keep the handed checkpoints that these keys have signed, and reconcile all kept ones."""
        for handed in list(self._handed):
            if key := next((it for it in (log.key, *retired) if it.has_signed(handed.note)), None):
                keep_handed(handed, key, self._state, log, findings)
                self._handed.remove(handed)
        reconcile(self._state, log, findings, is_current=is_current)

    def _check_games(self, log: LogCopy, findings: Findings) -> None:
        remote, state, noting = self._remote, self._state, self._troubles.noting
        # Only what ended before the feed was read must have been in it.
        size, ended, last = log.size, EndedGames(remote, state, log, findings), ""
        for game in ended.due_again(self._terms.recheck):
            with noting():
                ended.check_again(game)
        with noting():
            ended.read_feed()
        with noting():
            check_starts(remote, state, log, findings)
        while games := state.unsettled(last):
            for game in games:
                with noting():
                    if game.ended is not None and game.ended < size:
                        ended.ask_for(game)
                    elif game.ended is None and not game.fed:
                        state.keep_game(check_progress(remote, findings, game, self._terms.grace))
            state.db.commit()
            last = games[-1].digest
        if ended.too_new:
            self._troubles.add(
                f"Some games, such as {ended.too_new}, have the hashes that are in the log, but "
                "need a newer release than this one. Upgrade Tailcut."
            )
