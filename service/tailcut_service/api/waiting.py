"""Long polls."""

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
    with call.listening(subject, "long_poll") as bell:
        bell.set_alarm(seconds)
        while True:
            seen = await look()  # The first time, for news that came before the bell was hung.
            if enough(seen) or bell.overdue or bell.closed:
                return seen
            await bell.wait()
            await call.check_token()
