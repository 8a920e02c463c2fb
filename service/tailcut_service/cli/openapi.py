"""The `tailcut openapi` command."""

import click

from tailcut_domain.registry import RULESETS
from tailcut_service.api.openapi.document import render


@click.command("openapi")
def command() -> None:
    """Print the API's OpenAPI document."""
    click.echo(render(RULESETS), nl=False)
