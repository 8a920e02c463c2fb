"""`tailcut serve`"""

import ipaddress
import math
import os
import shlex
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from typing import Any

import click

from tailcut_service import app
from tailcut_service.api.http.protocol import HttpProtocol
from tailcut_service.api.http.public_url import is_origin
from tailcut_service.cli.options import database_option, key_file_option, opened, origin_option
from tailcut_service.cli.output import warn
from tailcut_service.runtime import server
from tailcut_service.runtime.clock import Clock
from tailcut_service.settings import Settings
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.store import Store, is_url
from tailcut_service.transparency.keys import load_signer

_TEN_YEARS = 315_360_000
_COUNT = click.IntRange(min=1)


def _option(name: str, help_text: str, **details: Any) -> Callable[[Any], Any]:
    """A flag that can also be given as a TAILCUT_* variable."""
    field = name.replace("-", "_")
    details.setdefault("default", getattr(Settings, field, None))
    return click.option(
        f"--{name}",
        envvar=f"TAILCUT_{field.upper()}",
        show_default=True,
        show_envvar=True,
        help=help_text,
        **details,
    )


def _networks(context: click.Context, option: click.Parameter, text: str) -> list[str]:
    """Read a list of networks. uvicorn would silently trust nobody for a bad entry."""
    try:
        return [str(ipaddress.ip_network(entry)) for entry in text.replace(",", " ").split()]
    except ValueError as error:
        raise click.BadParameter(f"{error}. Write them as 10.0.0.7,10.1.0.0/16.") from None


def _origin(context: click.Context, option: click.Parameter, text: str | None) -> str | None:
    if text and not is_origin(text := text.strip().removesuffix("/").lower()):
        raise click.BadParameter("Give a scheme and a host with no path, as https://cards.example.")
    return text or None


def _finite(context: click.Context, option: click.Parameter, number: float) -> float:
    if not math.isfinite(number):
        raise click.BadParameter(f"{number} is not a finite number.")
    return number


def _seconds_or_never(context: click.Context, option: click.Parameter, text: str) -> float | None:
    if text.strip().lower() == "never":
        return None
    with suppress(ValueError):
        if 0 <= (seconds := float(text)) <= _TEN_YEARS:
            return seconds
    raise click.BadParameter(f"Give a number of seconds up to {_TEN_YEARS}, or never.")


@click.command("serve")
@_option("host", "The address to listen on.", default="127.0.0.1")
@_option("port", "0 picks a free one.", default=8000, type=click.IntRange(0, 65535))
@database_option
@_option("workers", "Processes that share the port.", default=1, type=_COUNT)
@_option("demo", "Fill an empty database with played games.", default=False, is_flag=True)
@_option("registration-key", "Let only those who send it register.")
@_option("public-url", "Where players reach it, as https://cards.example.", callback=_origin)
@key_file_option
@origin_option
@_option(
    "trusted-proxies",
    "Addresses or networks whose X-Forwarded-For counts.",
    default="",
    callback=_networks,
)
@_option(
    "rate-limit",
    "Requests a second per client; 0 lifts all quotas.",
    type=click.FloatRange(0),
    callback=_finite,
)
@_option("games-per-creator", "The quota of unfinished games.", type=_COUNT)
@_option("invitations-per-guest", "One creator's that a player has yet to answer.", type=_COUNT)
@_option("waits-per-client", "The quota of open streams and long polls.", type=_COUNT)
@_option("registrations-per-hour", "The quota per address.", type=_COUNT)
@_option(
    "megabytes-per-day",
    "The quota of what one address may store.",
    type=click.FloatRange(0, min_open=True),
    callback=_finite,
)
@_option("write-queue", "Writes that may wait before the rest get a 503.", type=_COUNT)
@_option("cached-games", "Games kept folded in memory.", type=_COUNT)
@_option("bulk-workers", "Processes for exports, audits, replays and statistics.", type=_COUNT)
@_option(
    "archive-after",
    "From a game's end until it is packed.",
    type=str,
    metavar="SECONDS|never",
    callback=_seconds_or_never,
)
@_option(
    "heartbeat-seconds",
    "Between an idle stream's heartbeats.",
    type=click.FloatRange(0.05),
    callback=_finite,
)
@_option("webhooks", "Whether notices are posted to players' URLs.", type=bool, metavar="on|off")
@_option(
    "webhook-networks",
    "Private networks that webhooks may reach, by plain HTTP too.",
    default="",
    callback=_networks,
)
@_option("log-level", "info logs every request.", type=click.Choice(["info", "warning", "error"]))
@click.pass_obj
def command(
    substitutes: dict[str, Any] | None,
    /,
    host: str,
    port: int,
    workers: int,
    demo: bool,
    trusted_proxies: list[str],
    **given: Any,
) -> None:
    """Run the service."""
    given |= substitutes or {}  # Tests put in a `clock` of their own, or other `rulesets`.
    clock, settings = given.pop("clock", Clock()), Settings(**given)
    with _explaining_refusal(host, port):
        listener = server.bind(host, port)
    with listener:
        with opened(settings.database, settings.registry, create=True) as store:
            with suppress(Unavailable):  # That may pass, and readiness tells of it meanwhile.
                store.database.probe()
            load_signer(store, settings.log_key_file, settings.log_origin)
            if store.tree.is_unused_copy():
                _warn_of_a_restore(store, settings)
            label = store.database.label
            if demo:
                _add_demo_games(store)
            with suppress(Unavailable):  # Then no other server can time out a turn either.
                store.heartbeats.starting(settings.start_id, clock.milliseconds())
        with _explaining_refusal(host, port):
            listener.listen(server.BACKLOG)
        shown_host = {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)
        place = f"[{shown_host}]" if ":" in shown_host else shown_host
        url = f"http://{place}:{listener.getsockname()[1]}"
        click.echo(f"Tailcut is at {url}/ (API: {url}/docs), storing games in {label}")
        server.serve(
            listener,
            partial(app.create, settings, clock),
            HttpProtocol,
            log_level=settings.log_level,
            workers=workers,
            trusted_proxies=trusted_proxies,
        )


def _warn_of_a_restore(store: Store, settings: Settings) -> None:
    """Warn, once, that a copy may lack what its key has signed since the copy was made."""
    words = ["tailcut", "key", "replace", "--reason", "restored from a backup"]
    if not is_url(settings.database):
        words += ["--database", settings.database]
    elif os.environ.get("TAILCUT_DATABASE") != settings.database:
        words += ["--database", "THE_SAME_URL"]  # The URL may hold a password.
    if file := settings.log_key_file:
        words += ["--old-key-file", str(file), "--log-key-file", f"{file}.new"]
    if origin := settings.log_origin:
        words += ["--log-origin", f"{origin}-2"]
    warn(
        "WARNING: This database is a copy. If a server ran on the original after the copy was "
        "made, this is a restore, and needs a new key: with the old one, play from here on will "
        "contradict players' receipts exactly as fraud would. Stop the servers now, and run:",
        f"  {shlex.join(words)}",
    )
    with suppress(Unavailable):  # The next start then warns again.
        store.tree.mark_as_used()


@contextmanager
def _explaining_refusal(host: str, port: int) -> Iterator[None]:
    try:
        yield
    except OSError as error:
        raise click.ClickException(
            f"Cannot listen on {host} port {port}: {error.strerror}. Try another --port or --host."
        ) from None


def _add_demo_games(store: Store) -> None:
    if store.log.head():
        click.echo("The database already holds games, so --demo adds none.")
    else:
        from tailcut_service.simulation.demo import fill_demo

        click.echo("Playing some games for the demo...")
        fill_demo(store)
