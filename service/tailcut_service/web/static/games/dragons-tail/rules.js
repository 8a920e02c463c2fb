import { h } from "../../ui/dom.js";

export const rules = () => [
  h(
    "p",
    "A dragon lies across the table: a head, and a tail of cards. The Peasants win by chopping off the whole tail and slaying the head. The Dragons win by keeping it alive until the stock runs out.",
  ),
  h(
    "p",
    "An opening draw settles the roles, with the highest cards becoming Dragons. Suits play no part. An ace is worth 1 unless the table plays it high, a joker 5, and the jack, queen and king 11, 12 and 13. Every turn begins with a card from the stock.",
  ),
  h("h3", "As a Peasant"),
  h(
    "ul",
    h(
      "li",
      h("b", "Cut "),
      "the tip of the tail with a card worth at least as much. An ace cuts a king too. Both cards join your pile.",
    ),
    h("li", h("b", "Slay "), "the head with a king or an ace, once the tail is gone."),
    h(
      "li",
      h("b", "Reshuffle "),
      "with a joker, to put it and a Peasant’s pile back into the stock. That buys time.",
    ),
    h(
      "li",
      h("b", "Pass. "),
      "You may keep only four cards, so with five you must hand one to a Dragon.",
    ),
    h("li", h("b", "Surrender "), "whenever you like. If every Peasant does, the Dragons win."),
  ),
  h("h3", "As a Dragon"),
  h(
    "p",
    "With five cards or more you may lay one on the tail. Otherwise you pass. Instead of one card you may cheat, and lay:",
  ),
  h(
    "ul",
    h("li", "all your cards under 5, if the tail is gone;"),
    h("li", "four cards of one rank; or"),
    h("li", "any of your jokers, with one more card on top if you wish."),
  ),
];
