"""`tailcut player`."""

import click

from tailcut_domain.refusal import invalid
from tailcut_projections.rulings import RulingType
from tailcut_projections.story.words import counted
from tailcut_service.cli.options import database_option, opened
from tailcut_service.cli.output import say
from tailcut_service.cli.rebuild import finish_rebuilds
from tailcut_service.cli.rulings import reason_option, rule_and_say
from tailcut_service.players.accounts import built_in_bots, new_name
from tailcut_service.readmodels.games.search import most_met
from tailcut_service.readmodels.ratings.rankings import records
from tailcut_service.rulings.judge import player_subject
from tailcut_service.store.errors import Unavailable
from tailcut_service.store.ids import could_be_id
from tailcut_service.store.migrations import FORMAT
from tailcut_service.store.names import LONGEST_NAME, is_name
from tailcut_service.store.players import Account
from tailcut_service.store.store import Store

_MOST_ACCOUNTS, _MOST_OPPONENTS, _MOST_RULINGS = 20, 10, 1_000

_player_argument = click.argument("player", metavar="ID")


@click.group("player")
def command() -> None:
    """Look a player up, and deal with abuse. Servers may keep running."""


@command.command()
@click.argument("wanted", metavar="ID_OR_NAME")
@click.option("--reason", expose_value=False, help="Ignored, since looking is no ruling.")
@database_option
def show(wanted: str, database: str) -> None:
    """Print each matching account, with its ratings, rulings and most frequent opponents."""
    with opened(database, read_only=True) as store:
        if store.format < FORMAT:
            raise invalid("This database is of an older release. Upgrade it with tailcut rebuild.")
        found = _by_id(store, wanted)
        if not found and is_name(wanted):
            found = store.players.by_name(wanted, "", _MOST_ACCOUNTS + 1)
        if not found:
            raise invalid(f"No player has the id or name {wanted[:64]!r}.")
        for account in found[:_MOST_ACCOUNTS]:
            _describe(store, account)
        if found[_MOST_ACCOUNTS:]:
            say("More players have that name. /v1/players?name= lists them all.")


@command.command()
@_player_argument
@click.argument("name")
@reason_option
@database_option
def rename(player: str, name: str, reason: str, database: str) -> None:
    """Replace a player's name, and lock it."""
    with opened(database) as store:
        if not is_name(name):
            raise invalid(f"A name is 1 to {LONGEST_NAME} printable characters, and not all blank.")
        account, name = _account(store, player), new_name(name, built_in_bots(store.registry))
        if account.name is None:
            raise invalid(f"{account.id} has been erased, and has no name.")
        rule_and_say(store, "renamed", [player_subject(account)], reason)
        store.players.impose_name(account.id, name)


def _add_command(name: str, kind: RulingType, about: str) -> None:
    @command.command(name, help=about)
    @_player_argument
    @reason_option
    @database_option
    def make_ruling(player: str, reason: str, database: str) -> None:
        with opened(database) as store:
            rule_and_say(store, kind, [player_subject(_account(store, player))], reason)
            finish_rebuilds(store)


_add_command("suspend", "suspended", "Refuse a player's writes, and free or hand over their seats.")
_add_command("unrank", "unranked", "Take a player off the leaderboards, and unrate their games.")
_add_command("reinstate", "reinstated", "Lift a player's suspension, unranking and lock of name.")


def _by_id(store: Store, given: str) -> list[Account]:
    return store.players.by_ids([given.strip()] if could_be_id(given.strip()) else [])


def _account(store: Store, given: str) -> Account:
    for account in _by_id(store, given):
        return account
    raise invalid(f"No player has the id {given[:64]!r}. tailcut player show finds a name's id.")


def _describe(store: Store, account: Account) -> None:
    say(f"{account.id}: {account.name or '(erased)'}{', a program' * account.bot}")
    for ruling in store.sanctions.rulings(0, _MOST_RULINGS, account.id):
        say(f"  {ruling.at} {ruling.type}: {ruling.reason}")
    try:
        ratings, met = records(store, account.id), most_met(store, account.id, _MOST_OPPONENTS)
    except Unavailable as unbuilt:
        raise invalid(f"{unbuilt} Run tailcut rebuild to see ratings and opponents.") from None
    for it in ratings:
        games = f"{counted(it.games, 'game')}, {it.wins:,} won, {it.rated_games:,} rated"
        say(f"  {it.ruleset}: rating {it.rating:.1f}{' (provisional)' * it.provisional}; {games}")
    names = store.players.names([other for other, _ in met])
    for other, games in met:
        say(f"  {counted(games, 'game')} with {other}: {names.get(other) or '(erased)'}")
