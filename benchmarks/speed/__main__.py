"""`python -m benchmarks.speed`"""

import os
from contextlib import ExitStack

import click

from benchmarks.speed.appends import log
from benchmarks.speed.growth import live, vacuum
from benchmarks.speed.resident import memory
from benchmarks.speed.rig import POSTGRESQL, SQLITE, Rig, Target, install_node_packages
from benchmarks.speed.servers import distant, idle
from benchmarks.speed.unwatched import ceiling
from benchmarks.speed.watched import delivery, peers, soak

_DRIVEN = (peers, ceiling, delivery, soak)
_PARTS = {
    part.__name__: part
    for part in (peers, ceiling, delivery, idle, distant, live, vacuum, memory, log, soak)
}
_POSITIVE = click.FloatRange(0, min_open=True)


@click.command(
    context_settings={"show_default": True},
    epilog="\n\n".join(f"{name}: {part.__doc__}" for name, part in _PARTS.items()),
)
@click.argument("names", metavar="[PART]...", nargs=-1, type=click.Choice(list(_PARTS)))
@click.option("--seconds", default=10.0, type=_POSITIVE, help="The length of one measurement.")
@click.option(
    "--warm-up", default=10.0, type=_POSITIVE, help="Load before it, which Node needs to get fast."
)
@click.option("--repeats", default=3, type=click.IntRange(1), help="Measurements per set-up.")
@click.option("--minutes", default=10.0, type=_POSITIVE, help="The length of the soak.")
@click.option(
    "--database",
    type=click.Choice([SQLITE, POSTGRESQL], case_sensitive=False),
    help="Only this one, in the parts that have a choice. Otherwise both, and SQLite for the soak.",
)
@click.option(
    "--python",
    "pythons",
    multiple=True,
    type=click.Path(exists=True, dir_okay=False),
    help="A Python that has Tailcut installed, on which `peers` also serves. It may be repeated.",
)
@click.option("--url", help="Load only this running server, started with --rate-limit 0.")
@click.option("--pid", type=int, help="That server's process, to read its CPU time and memory.")
def main(
    names: tuple[str, ...], database: str | None, url: str | None, pid: int | None, **plan: float
) -> None:
    """Measure Tailcut's speed and memory, and print Markdown. By default every part runs.

    It needs Linux, Node.js, PostgreSQL's programs and Tailcut's `dev` extra.
    """
    parts = [_PARTS[name] for name in names or _PARTS]
    if url and not set(parts) <= set(_DRIVEN):
        raise click.UsageError("With --url, choose among peers, ceiling, delivery and soak.")
    if set(parts) & {*_DRIVEN, idle, distant}:
        install_node_packages()
    with ExitStack() as stack:
        rig = Rig(
            **plan,
            databases=(database,) if database else (SQLITE, POSTGRESQL),
            given=Target([url], [pid] if pid else []) if url else None,
            stack=stack,
        )
        print(f"{os.cpu_count()} cores, with a load average of {os.getloadavg()[0]:.1f} before.")
        print(f"A figure with a range is the median of {rig.repeats} runs of {rig.seconds:g} s.\n")
        for part in parts:
            print(f"## {part.__name__.capitalize()}\n\n{part.__doc__}\n", flush=True)
            part(rig)


if __name__ == "__main__":
    main()
