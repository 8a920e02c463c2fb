"""What an audit checks, and how it says what it found."""

from typing import Annotated

from msgspec import Meta, Struct

_PROMISES = {
    "records": "The records are well formed, count up from 1, and never go back in time.",
    "commitment": "The revealed seed is the one that the game committed to when it was created.",
    "chain": "Every hash follows from the seed, its record and the hash before it.",
    "shuffles": "Every deal, draw and reshuffle is the one that the seed and the entropy give.",
    "actions": "Every move, and everything else done at the table, was legal.",
    "automatic_events": "Every trick, score, takeover and result follows from the play.",
    "bot_entropy": "No bot gave entropy.",
    "time_outs": "No time-out came before its deadline.",
}
PLAY_CHECKS = ("shuffles", "actions", "automatic_events", "bot_entropy", "time_outs")

RELEASE = "release"
"""The check that fails, in place of those of play, if a game uses what this release lacks."""

_LONGEST_QUOTE = 2000  # Enough for a deal of four decks.


class Check(Struct, frozen=True, gc=False):
    """The result of one of the checks that an audit makes of a game."""

    name: Annotated[
        str, Meta(description=f"So far: {', '.join(_PROMISES)}.", examples=["commitment"])
    ]
    ok: bool
    detail: Annotated[str, Meta(description="What holds, or what was expected and where.")]
    version: Annotated[
        int | None, Meta(description="The first record that fails this check, by its place.")
    ]


class Audit(Struct, frozen=True, gc=False):
    """The verifier's report on a game."""

    valid: Annotated[bool, Meta(description="The game is legal and agrees with its commitment.")]
    checks: Annotated[
        list[Check],
        Meta(description="Failures first, by record. A check that one cut short is left out."),
    ]


def needs_newer_release(report: Audit) -> bool:
    """Tell whether the audit found nothing wrong but could not finish, and so has no verdict."""
    return report.checks[0].name == RELEASE


class Fault(Exception):
    """The error for the first record that fails a check."""

    def __init__(self, check: str, version: int, problem: str) -> None:
        super().__init__(f"Record {version}: {problem}")
        self.check = check
        self.version = version


def passed(name: str) -> Check:
    return Check(name, True, _PROMISES[name], None)


def failed(fault: Fault) -> Check:
    return Check(fault.check, False, str(fault), fault.version)


def quote(json: bytes) -> str:
    text = json[: _LONGEST_QUOTE + 1].decode(errors="replace")
    return text if len(json) <= _LONGEST_QUOTE else f"{text[:-1]}..."
