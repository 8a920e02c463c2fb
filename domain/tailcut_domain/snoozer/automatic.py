"""The steps that need no player: dealing, collecting a trick and scoring."""

from tailcut_domain.cards import Card
from tailcut_domain.chance import Chance
from tailcut_domain.messages import Dealt, Event
from tailcut_domain.seats import put
from tailcut_domain.snoozer.events import RoundScored, RoundStarted, TrickWon
from tailcut_domain.snoozer.scoring import bidder_change, side_of
from tailcut_domain.snoozer.state import State
from tailcut_domain.snoozer.tricks import HAND_SIZE, PACK, points_in, winning_place


def advance(state: State, chance: Chance) -> tuple[Event, ...]:
    match state.phase:
        case "collect":
            winner = (state.leader + winning_place(state.trick, state.trump)) % state.seats
            return (TrickWon(winner, points_in(state.trick, state.trump)),)
        case "score":
            return (_score(state),)
        case "new_round" if state.round == 0:
            return (RoundStarted(1, chance.dice("dealer").below(state.seats)),)
        case "new_round":
            return (RoundStarted(state.round + 1, (state.dealer + 1) % state.seats),)
        case "deal":
            return (_deal(state, chance),)
    return ()


def _deal(state: State, chance: Chance) -> Dealt:
    pack = chance.dice(f"deal/{state.round}").shuffle(PACK)
    packet, dealt = (1, len(pack)) if state.options.full_deal else (3, HAND_SIZE * state.seats)
    hands: list[list[Card]] = [[] for _ in range(state.seats)]
    for place, card in enumerate(pack[:dealt]):
        hands[(state.dealer + 1 + place // packet) % state.seats].append(card)
    return Dealt(tuple(map(tuple, hands)), pack[dealt:])


def _score(state: State) -> RoundScored:
    side = side_of(state.bidder, state.options)
    change = put(state.won, side, bidder_change(state.won[side], state.bid, state.options))
    return RoundScored(
        round=state.round,
        bidder=state.bidder,
        bid=state.bid,
        made=state.won[side] >= state.bid,
        won=state.won,
        change=change,
        totals=tuple(map(sum, zip(state.totals, change, strict=True))),
    )
