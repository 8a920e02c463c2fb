"""Setting a damaged game aside, so that it stops no other."""

from collections.abc import Iterator
from contextlib import contextmanager

from tailcut_service.runtime.logs import log
from tailcut_service.store.errors import Damaged

found: set[str] = set()
"""The games that this process knows to be damaged."""


def report(damage: Damaged) -> None:
    """Log a damaged game and count it, the first time that this process meets it."""
    if damage.game_id not in found:
        found.add(damage.game_id)
        fields = {"game": damage.game_id}
        log.error("%s", damage, exc_info=damage.__cause__, extra={"fields": fields})


@contextmanager
def setting_aside() -> Iterator[None]:
    """Go on to the next of many games if this one is damaged. Any other error passes through."""
    try:
        yield
    except Damaged as damage:
        report(damage)
