"""The `tailcut bot` command."""

import math
import os
import signal
from collections.abc import Iterator
from contextlib import closing, contextmanager
from functools import partial
from pathlib import Path

import click
from msgspec import Struct

from tailcut_domain.refusal import Refusal, invalid
from tailcut_domain.registry import RULESETS
from tailcut_domain.table.state import BOT_PREFIX
from tailcut_projections.notices import Notice
from tailcut_projections.story.words import printable
from tailcut_projections.tournaments.standings import TournamentStanding
from tailcut_service.cli.options import ruleset_options, tournament_id
from tailcut_service.cli.output import FAILED, say, warn
from tailcut_service.cli.paths import UserPath
from tailcut_service.remote.client import Remote, RemoteError
from tailcut_service.simulation.bot_records import RecordError, RecordKeeper
from tailcut_service.simulation.bot_turns import Bot, BuiltInBot, Visit, Visitor
from tailcut_service.simulation.online import Appetite, OnlineBot
from tailcut_service.simulation.own_bots import BotError, Json, OwnBot, is_own


class _Standings(Struct):
    items: list[TournamentStanding]


@click.command("bot")
@click.argument("name", metavar="FILE.py:FUNCTION")
@click.option("--server", required=True, metavar="URL", envvar="TAILCUT_SERVER", show_envvar=True)
@click.option("--match", "ruleset", metavar="RULESET", help="Also queue for games of this.")
@click.option("--seats", type=int, default=4, show_default=True, help="With --match.")
@ruleset_options
@click.option(
    "--turn-seconds",
    type=int,
    default=60,
    show_default=True,
    help="With --match. Only those who ask for the same meet, and this is what browsers ask for.",
)
@click.option(
    "--bots-after",
    type=int,
    default=60,
    show_default=True,
    help="With --match: seconds until built-in bots get a table's empty seats. As above.",
)
@click.option(
    "--tournament",
    metavar="ID",
    callback=tournament_id,
    help="Enter this tournament, take no other invitation, and stop at its end.",
)
@click.option("--partner", metavar="ID", help="With --tournament, if partners are fixed.")
@click.option("--games", type=click.IntRange(1), help="Stop after so many.  [default: never]")
@click.option(
    "--at-once",
    type=click.IntRange(1, 1_000),
    default=20,
    show_default=True,
    help="The most lively games to sit at. Further invitations wait.",
)
@click.option(
    "--records",
    "folder",
    metavar="DIR",
    type=UserPath(file_okay=False),
    help="Save what it sent and saw in each game, for `tailcut verify --record` and its next run.",
)
def command(
    name: str,
    server: str,
    ruleset: str | None,
    tournament: str | None,
    partner: str | None,
    games: int | None,
    at_once: int,
    folder: Path | None,
    **table: object,
) -> None:
    """Play on a server with a function of your own, or with a built-in bot such as search.

    It plays as the player whose token is in TAILCUT_TOKEN, and accepts every invitation. The exit
    code is 1 if the function ever failed, and the heuristic bot had to move for it, or if a game
    differs from what the bot sent and saw.
    """
    try:
        bot = _bot(name)
    except Refusal as refusal:
        raise click.UsageError(printable(refusal.detail)) from None
    if tournament and (ruleset or games):
        raise click.UsageError("--tournament plays to the end, so it takes no --match or --games.")
    if partner and not tournament:
        raise click.UsageError("--partner needs --tournament.")
    token = os.environ.get("TAILCUT_TOKEN", "").strip().removeprefix("Bearer ")
    if not (token.isascii() and token.isprintable() and token):
        raise click.UsageError(
            "Set TAILCUT_TOKEN to a player's token. To get one, "
            'POST {"name": "My bot", "bot": true} to /v1/players.'
        )
    failures, keeper = 0, None

    def complain(error: BotError) -> None:
        nonlocal failures
        failures += 1
        warn(error.trace, f"{name} {error.what}")

    match = {"ruleset": ruleset, **table} if ruleset else None
    appetite = Appetite(games, at_once, match, tournament, partner)
    try:
        remote = Remote(server, token=token)
        me = remote.get("/me", Json)
        remote.timeout_seconds = math.inf  # It is there, so from now on it can only be restarting.
        keeper = RecordKeeper(remote, me["id"], folder, partial(say, err=True))
        visitor = Visitor(remote, me["id"], bot, complain, keeper, tournament)
        online = OnlineBot(remote, visitor, appetite)
        with _stopped_by_signals(online), closing(online.play()) as news:
            say(f"Playing as {me['name']} ({me['id']}) at {remote.url}.")
            _tell(news)
        if tournament:
            _tell_rank(remote, tournament, me["id"])
    except (RemoteError, RecordError) as error:
        raise click.ClickException(printable(str(error))) from None
    except KeyboardInterrupt:
        say("Stopped. The next run takes up any games that are still going.")
    click.get_current_context().exit(FAILED * bool(failures or (keeper and keeper.differing)))


def _tell(news: Iterator[Visit | Notice]) -> None:
    won = played = 0
    for game in news:
        if isinstance(game, Notice):
            warn(f"Missed a turn in {game.game}. If every move is slow, lower --at-once.")
            continue
        won, played = won + game.won, played + 1
        say(f"{'Won' if game.won else 'Lost'} {game.game}. That is {won:,} won of {played:,}.")


def _tell_rank(remote: Remote, tournament: str, me: str) -> None:
    lines = remote.get(f"/tournaments/{tournament}/standings", _Standings, {"limit": 1_000}).items
    own = next((line for line in lines if line.player == me and line.games), None)
    place = f"Ranked {own.rank} of {len(lines)}, with a score of {own.score:g}." if own else ""
    say(f"The tournament is over for this bot. {place or 'No game of its has counted.'}")


@contextmanager
def _stopped_by_signals(online: OnlineBot) -> Iterator[None]:
    """Let Ctrl-C or SIGTERM stop the bot tidily. A second signal acts at once."""

    def restore() -> None:
        for number, handler in earlier.items():
            signal.signal(number, handler)

    def stop(*_: object) -> None:
        restore()
        online.stop()

    earlier = {it: signal.signal(it, stop) for it in (signal.SIGINT, signal.SIGTERM)}
    try:
        yield
    finally:
        restore()


def _bot(name: str) -> Bot:
    if is_own(name):
        own = OwnBot(name, lambda slow: warn(slow.trace, slow.what))
        click.get_current_context().call_on_close(own.close)
        return own
    known = dict.fromkeys(bot for ruleset in RULESETS for bot in ruleset.bots)
    if (name := name.removeprefix(BOT_PREFIX)) not in known:
        raise invalid(f"Give FILE.py:FUNCTION, or a built-in bot: {', '.join(known)}.")
    return BuiltInBot(name)
