"""A third game, which shows that nothing outside a ruleset knows which games there are.

Each seat is dealt a few spades and shows all but one of them, one a turn. The highest sum shown
wins. The tags `play` and `CardPlayed` are Snoozer's too, with other fields.
"""

from functools import reduce
from typing import Annotated

from msgspec import Meta, Struct
from msgspec.structs import replace

from tailcut_domain.cards import DECK, HIDDEN, Card, Cards
from tailcut_domain.messages import Action, Dealt, Move, Options, Outcome, Side, View, redact_deal
from tailcut_domain.refusal import illegal, require_turn
from tailcut_domain.ruleset import Ruleset, Sample
from tailcut_domain.seats import Hands, as_seen_by, put, take

SPADES = DECK[:13]


class ToyOptions(Options, frozen=True):
    """The toy game's options."""

    rounds: Annotated[
        int, Meta(ge=1, le=3, title="Rounds", description="How many cards each seat shows.")
    ] = 2


class PlayFromHand(Action, frozen=True, tag="play"):
    """Show the card at this place in the hand."""

    place: Annotated[int, Meta(ge=0, le=3, examples=[0])]


class CardPlayed(Move, frozen=True):
    """A seat showed a card."""

    place: int
    shown: Card


class ToyView(View, frozen=True, tag="toy"):
    """The toy game as one viewer sees it."""

    hands: Hands
    sums: tuple[int, ...]


class State(Struct, frozen=True):
    options: ToyOptions
    hands: Hands
    sums: tuple[int, ...]
    stock: Cards = ()
    shown: Cards = ()


def advance(state, chance):
    if state.stock:
        return ()
    pack, size = chance.dice("deal").shuffle(SPADES), state.options.rounds + 1
    hands = tuple(pack[seat * size : (seat + 1) * size] for seat in range(len(state.hands)))
    return (Dealt(hands, pack[len(hands) * size :]),)


def decide(state, seat, action, chance):
    require_turn(seat, turn(state))
    if action not in legal(state, seat):
        raise illegal("no_such_place", f"You hold {len(state.hands[seat])} cards. Count from 0.")
    return (CardPlayed(seat, action.place, state.hands[seat][action.place]),)


def evolve(state, event):
    if isinstance(event, Dealt):
        return replace(state, hands=event.hands, stock=event.stock)
    worth = len(SPADES) - SPADES.index(event.shown)
    return replace(
        state,
        hands=take(state.hands, event.seat, event.shown),
        sums=put(state.sums, event.seat, state.sums[event.seat] + worth),
        shown=(*state.shown, event.shown),
    )


def legal(state, seat):
    places = range(len(state.hands[seat])) if seat in turn(state) else ()
    return [PlayFromHand(place) for place in places]


def turn(state):
    return (len(state.shown) % len(state.hands),) if state.stock and not outcome(state) else ()


def outcome(state):
    if len(state.shown) < state.options.rounds * len(state.hands):
        return None
    best = max(state.sums)
    return Outcome(tuple(seat for seat, got in enumerate(state.sums) if got == best), "highest_sum")


def sample(options, seats, events, dice):
    deal, *plays = events
    places = [list(range(len(hand))) for hand in deal.hands]
    hands = [list(hand) for hand in deal.hands]
    for play in plays:
        hands[play.seat][places[play.seat].pop(play.place)] = play.shown
    seen = {*deal.stock, *(card for hand in hands for card in hand)}
    unseen = iter(dice.shuffle([card for card in SPADES if card not in seen]))
    *hands, stock = (
        tuple(next(unseen) if it == HIDDEN else it for it in pile) for pile in (*hands, deal.stock)
    )
    filled = [Dealt(tuple(hands), stock), *plays]
    return Sample(filled, reduce(evolve, filled, TOY.initial(options, seats)))


TOY = Ruleset(
    name="toy",
    title="Toy",
    summary="Show your best spades.",
    seats=range(2, 4),
    options_type=ToyOptions,
    view_type=ToyView,
    actions=(PlayFromHand,),
    events=(Dealt, CardPlayed),
    default_options=lambda seats: ToyOptions(),
    rulebook=lambda options, seats: f"Each of the {seats} seats shows its best spades.",
    initial=lambda options, seats: State(options, hands=((),) * seats, sums=(0,) * seats),
    decide=decide,
    advance=advance,
    evolve=evolve,
    action_of=lambda move: PlayFromHand(move.place),
    legal=legal,
    sample=sample,
    turn=turn,
    outcome=outcome,
    sides=lambda state: [Side((seat,)) for seat in range(len(state.hands))],
    view=lambda state, viewer: ToyView(as_seen_by(viewer, state.hands), state.sums),
    redact=lambda event, viewer: redact_deal(event, viewer) if isinstance(event, Dealt) else event,
)
