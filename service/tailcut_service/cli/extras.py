"""Commands that need more than the plain installation."""

from importlib.util import find_spec

import click


def require_data() -> None:
    if not all(map(find_spec, ("duckdb", "pyarrow"))):
        raise click.ClickException(
            "This command needs the extra tailcut[data]. In a checkout: pip install '.[data]'"
        )
