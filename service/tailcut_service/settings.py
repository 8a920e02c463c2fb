"""What an operator can set. docs/operations.md describes each."""

import secrets
from collections.abc import Sequence
from dataclasses import dataclass, field
from pathlib import Path
from pkgutil import resolve_name

from tailcut_domain.registry import Registry


@dataclass(frozen=True, kw_only=True)
class Settings:
    """The settings of one server, with their defaults."""

    database: str = field(default="tailcut.db", repr=False)
    registration_key: str | None = field(default=None, repr=False)
    public_url: str | None = None
    """The origin at which players reach the service, or None for that of each request."""
    log_key_file: Path | None = None
    log_origin: str | None = None
    log_level: str = "info"
    rate_limit: float = 200
    """The requests a second that each client may send. 0 turns off the quotas."""
    games_per_creator: int = 2_000
    invitations_per_guest: int = 20
    waits_per_client: int = 2_000
    registrations_per_hour: int = 2_000
    megabytes_per_day: float = 1_000
    write_queue: int = 4_096
    cached_games: int = 20_000
    bulk_workers: int = 2
    archive_after: float | None = 86_400
    """The seconds from a game's end until it is packed, or None for never."""
    heartbeat_seconds: float = 15
    webhooks: bool = True
    webhook_networks: Sequence[str] = ()
    """The networks beside the public ones to which webhooks may point, even by plain HTTP."""
    start_id: str = field(default_factory=lambda: secrets.token_hex(8))
    """The name of this start of the server, which all its workers share. It has no flag."""
    rulesets: str = "tailcut_domain.registry:RULESETS"
    """The import path of the registry, for worker processes to load. It has no flag."""

    @property
    def registry(self) -> Registry:
        registry: Registry = resolve_name(self.rulesets)
        return registry
