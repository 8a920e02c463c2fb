"""Printing text that may have come from a file or a database, and the commands' exit codes."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from tailcut_projections.story.words import printable

FAILED, UNREADABLE = 1, 2
"""The exit codes that are verdicts: something failed its check, or could not be checked."""
CRASHED, INTERRUPTED, PIPE_CLOSED = 70, 130, 141
"""The exit codes of a command that reached no verdict. A shell gives the last two for signals."""


class Crash(click.ClickException):
    """A failure of the command itself, which says nothing about what the command was checking."""

    exit_code = CRASHED


class CannotCheck(click.ClickException):
    """A failure to read what the command was to check, which is no verdict against it."""

    exit_code = UNREADABLE


def say(line: str, *, err: bool = False) -> None:
    """Print a line, whatever it holds and whatever the terminal can show."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    safe = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    with _writing():
        print(safe, file=stream, flush=True)


def warn(*texts: str) -> None:
    """Print each line of the texts on standard error."""
    for text in texts:
        for line in text.splitlines():
            say(line, err=True)


def emit(line: bytes) -> None:
    """Print a line of data, byte for byte."""
    with _writing():
        sys.stdout.buffer.write(line + b"\n")
        sys.stdout.buffer.flush()


@contextmanager
def _writing() -> Iterator[None]:
    try:
        yield
    except BrokenPipeError:
        raise  # The reader has had enough, which `main` takes quietly.
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Or Python tries again at exit, and complains.
        raise Crash(f"Cannot write the output: {error.strerror}.") from None
