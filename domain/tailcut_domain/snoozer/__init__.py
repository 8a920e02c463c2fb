"""Snoozer, also called Dom Pedro. docs/snoozer.md gives the rules."""

from tailcut_domain.ruleset import SEARCH, Ruleset, random_bot
from tailcut_domain.search import searching
from tailcut_domain.snoozer import (
    actions,
    automatic,
    bot,
    events,
    options,
    rulebook,
    rules,
    sample,
    shortlist,
    state,
    trials,
    view,
)

RULESET = Ruleset(
    name="snoozer",
    title="Snoozer",
    summary="Bid for the right to call trumps, then win the point cards in six tricks.",
    seats=range(4, 8),
    options_type=options.SnoozerOptions,
    view_type=view.SnoozerView,
    actions=actions.ACTIONS,
    events=events.EVENTS,
    default_options=options.defaults,
    check_options=options.check,
    rulebook=rulebook.rulebook,
    initial=state.initial,
    decide=rules.decide,
    advance=automatic.advance,
    evolve=state.evolve,
    action_of=events.action_of,
    legal=rules.legal,
    turn=state.turn,
    same_wait=state.same_wait,
    outcome=state.outcome,
    sides=state.sides,
    view=view.view,
    redact=view.redact,
    sample=sample.sample,
    trials=trials.trials,
    bots={
        "heuristic": bot.heuristic,
        "random": random_bot,
        SEARCH: searching(trials.trials, shortlist.shortlist),
    },
)
