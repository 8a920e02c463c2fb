"""The rules of Dragon's Tail in words, for one table."""

from tailcut_domain.dragons_tail.options import DragonsTailOptions


def rulebook(options: DragonsTailOptions, seats: int) -> str:
    decks = "one deck" if options.decks == 1 else f"{options.decks} decks"
    jokers = f"{2 * options.decks} jokers, each worth 5" if options.jokers else "no jokers"
    dragons = (
        "card makes its player the one Dragon"
        if options.dragons == 1
        else f"{options.dragons} cards make their players Dragons"
    )
    reshuffle = (
        "- **Reshuffle** with a joker, to put it and any one Peasant's pile back into the stock. "
        "That buys time.\n"
    )
    joker_cheat = "- any of your jokers, with one more card on top if you wish;\n"
    return f"""\
A dragon lies across the table: a head, and a tail of cards. The Peasants win by chopping off the \
whole tail and slaying the head. The Dragons win by keeping it alive until the stock runs out. \
The **stock** is the face-down pile from which everybody draws, and the **tip** is the tail's last \
card.

## The cards

The table plays with {decks} and {jokers}. Suits play no part. The 2 to the 10 are worth their \
numbers, and the jack, queen and king 11, 12 and 13. \
An ace is worth {14 if options.ace_high else 1}.

Each of the {seats} players draws a card, and ties draw again. The highest {dragons}, and the \
others are Peasants. The lowest card becomes the head, and the rest the tail, with the lowest at \
its tip. A Dragon is dealt four cards and a Peasant one.

The Dragon who drew highest begins, and play goes clockwise. A turn is a card from the stock, \
which is drawn for you, and then one action.

## As a Peasant

- **Cut** the tip of the tail with a card worth at least as much. An ace cuts a king too. Both \
cards join your pile.
- **Slay** the head by cutting it with a king or an ace, once the tail is gone.
{reshuffle if options.jokers else ""}\
- **Pass.** You may keep only four cards, so with five you must **give** one to a Dragon instead.
- **Surrender** whenever you like. You get no more turns, and win or lose with the other Peasants.

## As a Dragon

With five cards or more you may **grow** the tail by laying one on its tip. You may always pass. \
Instead of one card you may cheat, and lay:

{joker_cheat if options.jokers else ""}\
- four cards of one rank; or
- all your cards under 5, if the tail is gone.

## The end

There are no points: each side wins or loses as one. The Peasants win when the head is slain. The \
Dragons win when anybody draws the last card of the stock, when every Peasant has surrendered, or \
when turn {options.max_turns} ends.
"""
