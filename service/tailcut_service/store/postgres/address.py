"""Reading a PostgreSQL URL into the settings that a connection needs."""

import os
import re
from typing import Any

import psycopg
from psycopg.conninfo import conninfo_to_dict, make_conninfo

from tailcut_service.store.errors import StoreError

TIMEOUT_SECONDS = 2

# A host that vanishes without closing its sockets is noticed within seconds. The URL overrides.
_DEFAULTS = {
    "fallback_application_name": "tailcut",
    "keepalives_idle": "5",
    "keepalives_interval": "2",
    "keepalives_count": "2",
    "tcp_user_timeout": "9000",
}
_SETTING = re.compile(r"(?:-c\s*|--)([\w.-]+)=((?:\\.|\S)*)")

# A stalled process must not keep a lock, and an idle one must keep its connections. A statement
# sees what was committed while it waited for a lock, and a commit means that it is on disk,
# at any synchronous standby too. Only `remote_apply` promises more than that, so it is left alone.
_SESSION = """
SELECT set_config(name, wanted, false) FROM pg_settings JOIN (VALUES
    ('idle_in_transaction_session_timeout', '10s'),
    ('idle_session_timeout', '0'),
    ('default_transaction_isolation', 'read committed'),
    ('synchronous_commit', 'on')
) AS ours (name, wanted) USING (name) WHERE setting <> 'remote_apply'
"""


class Address:
    """A PostgreSQL URL, as the parameters and first statements of each connection."""

    def __init__(self, url: str) -> None:
        given = _parse(url)
        place = ":".join(str(given[part]) for part in ("host", "port") if part in given)
        name = given.get("dbname", "(default)")
        self.label = f"PostgreSQL database {name} at {place or 'the default host'}"
        """The database's name for messages, which leaves out the password."""
        # A pooler refuses `options` when connecting, so those settings are made afterwards.
        options = str(given.get("options", os.environ.get("PGOPTIONS", "")))
        self._settings = [
            (name.replace("-", "_"), re.sub(r"\\(.)", r"\1", value))
            for name, value in _SETTING.findall(options)
        ]
        ours = {"options": _SETTING.sub("", options).strip(), "client_encoding": "UTF8"}
        self._parameters: dict[str, Any] = _DEFAULTS | given | ours
        if "PGCONNECT_TIMEOUT" not in os.environ:
            self._parameters.setdefault("connect_timeout", TIMEOUT_SECONDS)

    def conninfo(self) -> str:
        return make_conninfo("", **self._parameters)

    @property
    def hosts(self) -> int:
        return str(self._parameters.get("host", os.environ.get("PGHOST", ""))).count(",") + 1

    def session(self) -> list[tuple[str, tuple[str, str] | None]]:
        """Return the statements with which each connection begins."""
        given = [("SELECT set_config(%s, %s, false)", setting) for setting in self._settings]
        return [*given, (_SESSION, None)]

    def prefer(self, reached: psycopg.ConnectionInfo) -> None:
        """Try this host first from now on, so that a silent one costs its time-out only once."""
        lists = {
            name: str(self._parameters[name]).split(",")
            for name in ("host", "hostaddr", "port")
            if "," in str(self._parameters.get(name))
        }
        for index, host in enumerate(lists.get("host", ())):
            port = lists["port"][index] if "port" in lists else ""
            if host == reached.host and port in ("", str(reached.port)):
                turned = {name: ",".join(it[index:] + it[:index]) for name, it in lists.items()}
                self._parameters = self._parameters | turned
                return


def _parse(url: str) -> dict[str, Any]:
    try:
        given = conninfo_to_dict(url)
    except (psycopg.ProgrammingError, UnicodeError):
        # libpq's own message may quote the password.
        raise StoreError(
            "The database URL is malformed. Write postgresql://USER:PASSWORD@HOST:PORT/NAME, "
            "with libpq's parameters and with special characters percent-encoded."
        ) from None
    # libpq would read part of a password as the host or the name, which messages show.
    place_and_name = re.sub(r"^\w+://([^@/]*@)?", "", url).partition("?")[0]
    if "@" in place_and_name:
        raise StoreError("The database URL has a stray @. Percent-encode the password.")
    if "=" in place_and_name:
        raise StoreError("The database URL has a stray =. Begin its parameters with ?.")
    if not set(str(given.get("port", ""))) <= set("0123456789,"):
        raise StoreError("The database URL's port is not a number. Percent-encode the password.")
    return given
