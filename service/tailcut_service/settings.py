"""What an operator can set. docs/operations.md describes each."""

from dataclasses import dataclass, field


@dataclass(frozen=True, kw_only=True)
class Settings:
    database: str = field(default="tailcut.db", repr=False)
    registration_key: str | None = field(default=None, repr=False)
    log_level: str = "info"
    rate_limit: float = 200
    """Requests a second per client. 0 turns off this and the three quotas below."""
    games_per_creator: int = 2_000
    waits_per_client: int = 2_000
    registrations_per_hour: int = 2_000
    write_queue: int = 4_096
    cached_games: int = 20_000
    heartbeat_seconds: float = 15
