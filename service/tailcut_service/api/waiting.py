"""Long polls."""

import time
from collections.abc import Awaitable, Callable
from typing import TypeVar

from tailcut_service.api.call import Call

T = TypeVar("T")


async def hold(
    call: Call,
    subject: str,
    seconds: float,
    look: Callable[[], Awaitable[T]],
    enough: Callable[[T], object],
) -> T:
    """Look again at each piece of news, until what is seen is enough or the time is up."""
    seen = await look()
    if not seconds or enough(seen):
        return seen
    until = time.monotonic() + seconds
    with call.listening(subject, "long_poll") as bell:
        while True:
            seen = await look()  # The first time, for news that came before the bell was hung.
            left = until - time.monotonic()
            if enough(seen) or left <= 0 or bell.closed:
                return seen
            await bell.wait(left)
            await call.check_token()
