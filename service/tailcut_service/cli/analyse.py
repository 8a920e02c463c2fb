"""The `tailcut analyse` command."""

from collections.abc import Sequence

import click
import msgspec

from tailcut_domain.messages import Action, as_json
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.state import fold, initial
from tailcut_projections.analysis import Analysis, choices, judge
from tailcut_projections.export import UnverifiedExport, records_of, ruleset_of
from tailcut_projections.story.narrator import Narrator
from tailcut_projections.story.words import counted, safe_name
from tailcut_service.cli.inputs import Inputs, files_argument
from tailcut_service.cli.options import jobs_option
from tailcut_service.cli.output import emit, say
from tailcut_service.cli.progress import progress
from tailcut_service.runtime.parallel import in_parallel

_AT_ONCE = 20
"""The number of decisions in one worker's task."""


@click.command("analyse")
@files_argument
@click.option("--seat", type=click.IntRange(0), help="Only this seat's. Seats count from 0.")
@click.option("--top", type=click.IntRange(1), default=10, show_default=True, help="How many.")
@click.option("--json", "as_lines", is_flag=True, help="Every decision, as the API gives it.")
@jobs_option
def command(files: Sequence[str], seat: int | None, top: int, as_lines: bool, jobs: int) -> None:
    """List exported games' costliest decisions, each judged from what its seat could know.

    A FILE of - is standard input. A game that fails the audit is left out, and the exit code is
    then 1.
    """
    inputs = Inputs(files)
    for export in inputs.valid_games("cannot be analysed"):
        ruleset = ruleset_of(export, RULESETS)
        records = records_of(export, ruleset)
        table = fold(first := initial(export.id, ruleset, records[0]), records[1:])
        if (seat or 0) >= (seats := table.setup.seats):
            raise click.BadParameter(
                f"{export.id} has seats 0 to {seats - 1}.", param_hint="--seat"
            )
        due = [it.table.version for it in choices(first, records, seat)]
        tasks = [(export, due[start : start + _AT_ONCE]) for start in range(0, len(due), _AT_ONCE)]
        judged: list[Analysis] = []
        with progress("Analysing", len(due), count_games=False) as advance:
            for some in in_parallel(_judge_some, tasks, min(jobs, len(tasks) or 1)):
                judged += some
                advance(len(some))
        if as_lines:
            for analysis in judged:
                emit(msgspec.json.encode({"game": export.id, **as_json(analysis)}))
            continue
        narrator = Narrator(ruleset.name, {it: name or it for it, name in export.players.items()})
        players = [chair.player for chair in table.chairs]
        mistakes = sorted((it for it in judged if it.mistake), key=lambda it: -it.loss)
        say(
            f"{ruleset.title}, game {export.id}: {counted(len(judged), 'decision')}, of which "
            f"{len(mistakes):,} cost more than the noise in their values."
        )
        for mistake in mistakes[:top]:
            say(_line(mistake, safe_name(narrator.seat_name(players, mistake.seat))))
    inputs.exit(failed=inputs.invalid > 0)


def _judge_some(task: tuple[UnverifiedExport, list[int]]) -> list[Analysis]:
    export, versions = task
    records = records_of(export, ruleset := ruleset_of(export, RULESETS))
    due = choices(initial(export.id, ruleset, records[0]), records, None)
    return [judge(it) for it in due if it.table.version in versions]


def _line(mistake: Analysis, name: str) -> str:
    best = mistake.actions[0]
    return (
        f"  {-mistake.loss:6.1%}  after record {mistake.version}, {name} (seat {mistake.seat}) "
        f"chose {_words(mistake.played)} ({best.value - mistake.loss:.0%} to win) "
        f"over {_words(best.action)} ({best.value:.0%})"
    )


def _words(action: Action | None) -> str:
    """Return an action in words, such as `play 9H` or `give 4S to 2`."""
    words = []
    for name, value in as_json(action).items():
        words += [name] * (name in ("to", "pile")) + (value if type(value) is list else [value])
    return " ".join(map(str, words)).replace("_", " ")
