"""Dragon's Tail. docs/dragons-tail.md gives the rules."""

from tailcut_domain.dragons_tail import (
    actions,
    automatic,
    bot,
    events,
    options,
    rulebook,
    rules,
    sample,
    state,
    trials,
    view,
)
from tailcut_domain.ruleset import SEARCH, Ruleset, random_bot
from tailcut_domain.search import searching

RULESET = Ruleset(
    name="dragons_tail",
    title="Dragon's Tail",
    summary="Dragons grow the tail; Peasants cut it and slay the head before the stock runs out.",
    seats=range(2, options.MOST_SEATS + 1),
    roles=("dragon", "peasant"),
    options_type=options.DragonsTailOptions,
    view_type=view.DragonsTailView,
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
    anytime=rules.anytime,
    turn=state.turn,
    same_wait=state.same_wait,
    outcome=state.outcome,
    sides=state.sides,
    view=view.view,
    redact=view.redact,
    sample=sample.sample,
    trials=trials.trials,
    bots={"heuristic": bot.heuristic, "random": random_bot, SEARCH: searching(trials.trials)},
)
