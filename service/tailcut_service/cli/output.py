"""What a command prints, which may have come from a file or a database, and how it exits."""

import sys
from collections.abc import Iterator
from contextlib import contextmanager, suppress

import click

from tailcut_projections.story.words import printable

FAILED, UNREADABLE = 1, 2
"""Exit codes."""


def say(line: str, *, err: bool = False) -> None:
    """Print a line, whatever it holds and whatever the terminal can show."""
    stream = sys.stderr if err else sys.stdout
    encoding = stream.encoding or "utf-8"
    safe = printable(line).encode(encoding, "backslashreplace").decode(encoding)
    with _writing():
        print(safe, file=stream, flush=True)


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
        raise  # The reader has had enough, which click takes quietly.
    except OSError as error:
        with suppress(OSError):
            sys.stdout.close()  # Or Python tries again at exit, and complains.
        raise click.ClickException(f"Cannot write the output: {error.strerror}.") from None
