"""The files of exports that a command is given."""

import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import AbstractContextManager, nullcontext
from pathlib import Path
from typing import IO

import click

from tailcut_domain.registry import RULESETS
from tailcut_projections.audit import audit, needs_newer_release
from tailcut_projections.export import UnverifiedExport
from tailcut_service.cli.output import FAILED, UNREADABLE, say
from tailcut_service.cli.paths import LOCATION
from tailcut_service.exports.files import Found, OnEvidence, read_exports
from tailcut_service.exports.json_stream import Unreadable

_STANDARD_INPUT = "-"

files_argument = click.argument("files", metavar="[FILE]...", nargs=-1, type=LOCATION)


class Inputs:
    """The games in some files. A file that cannot be read is reported, and the next is tried."""

    def __init__(self, files: Sequence[str]) -> None:
        if not files and (sys.stdin is None or sys.stdin.isatty()):
            raise click.UsageError("Name a file of exports, or - for standard input.")
        self._files = files or [_STANDARD_INPUT]
        self.unreadable = 0
        self.invalid = 0

    def size(self) -> int | None:
        """Return the size of all the files in bytes, or None if it cannot be known."""
        try:
            sizes = [
                0 if name == _STANDARD_INPUT else Path(name).stat().st_size for name in self._files
            ]
        except OSError:
            return None
        return sum(sizes) if all(sizes) else None

    def games(
        self,
        advance: Callable[[int], None] = lambda size: None,
        on_evidence: OnEvidence | None = None,
    ) -> Iterator[Found]:
        for name in self._files:
            try:
                yield from _games_in(name, advance, on_evidence)
            except Unreadable as error:
                self.unreadable += 1
                say(str(error), err=True)

    def valid_games(self, if_too_new: str) -> Iterator[UnverifiedExport]:
        """Yield the games that pass the audit, and report each of the others."""
        for export, place in self.games():
            if (report := audit(export, RULESETS)).valid:
                yield export
            else:
                self.invalid += 1
                verdict = if_too_new if needs_newer_release(report) else "fails the audit"
                say(f"{place}: this game {verdict}. {report.checks[0].detail}", err=True)

    def exit(self, *, failed: bool) -> None:
        click.get_current_context().exit(UNREADABLE if self.unreadable else FAILED * failed)


def _games_in(
    name: str, advance: Callable[[int], None], on_evidence: OnEvidence | None
) -> Iterator[Found]:
    with _open(name) as stream:
        counted = 0
        label = "standard input" if name == _STANDARD_INPUT else name
        for found in read_exports(label, stream, on_evidence):
            yield found
            reached = stream.tell() if stream.seekable() else 0
            advance(reached - counted)
            counted = reached


def _open(name: str) -> AbstractContextManager[IO[bytes]]:
    if name == _STANDARD_INPUT and sys.stdin is None:
        raise Unreadable("Standard input is closed.")
    try:
        return nullcontext(sys.stdin.buffer) if name == _STANDARD_INPUT else Path(name).open("rb")
    except OSError as error:
        raise Unreadable(f"{name}: cannot be read: {error.strerror}.") from None
