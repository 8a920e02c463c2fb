"""The type of every argument that names a file or a folder."""

import os
from os.path import expanduser, lexists
from pathlib import Path

import click

from tailcut_service.cli.output import say


def expanded(given: str) -> str:
    """Return the path with a leading `~` expanded, which a shell omits in quotes and after `=`."""
    meant = expanduser(given)  # noqa: PTH111  Path's raises for a name such as ~$games.json.
    if meant != given and lexists(given) and not lexists(meant):
        # Earlier releases made such folders, and a monitor must not forget what it has seen.
        say(f"Using ./{given}, since there is no {meant}. Move it there.", err=True)
        return str(Path(given).absolute())
    return meant


class UserPath(click.Path):
    """A `click.Path` that expands `~` before any check. It converts to a `Path` unless told not to.

    A `postgresql://` URL and `-` pass through `UserPath(path_type=str)` unchanged.
    """

    def __init__(
        self,
        *,
        exists: bool = False,
        file_okay: bool = True,
        dir_okay: bool = True,
        path_type: type[Path] | type[str] = Path,
    ) -> None:
        # Whoever opens the file reports a lack of permission, with the command's own exit code.
        super().__init__(exists, file_okay, dir_okay, readable=False, path_type=path_type)

    def convert(
        self,
        value: str | os.PathLike[str],
        param: click.Parameter | None,
        ctx: click.Context | None,
    ) -> str | bytes | os.PathLike[str]:
        return super().convert(expanded(os.fspath(value)), param, ctx)


LOCATION = UserPath(path_type=str)
"""A database's path or URL, or a file of exports or `-`, as text."""
