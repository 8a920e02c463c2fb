// A first game of Dragon's Tail, and what a learner is told at each kind of decision.

import { decision } from "./turn.js";

export const lesson = {
  // This seed makes the learner a Peasant who can cut at once.
  table: { seed: "lesson 8" },
  decision,
  sentences: {
    cut:
      "You are a Peasant: cut off the whole tail before the stock runs out. A card cuts the " +
      "last one if it is worth at least as much.",
    pass:
      "Peasants cut the tail’s last card with one worth at least as much. You have none, so " +
      "pass. You draw a card every turn.",
    cutOrGive: "A Peasant may keep only four cards. Cut with one, or you must give one to a Dragon.",
    give:
      "A Peasant may keep only four cards, so you must part with one. Give the Dragon a low " +
      "card, which will be easy to cut.",
    reshuffle:
      "A joker can put a Peasant’s pile of cut cards back into the stock. That buys time, " +
      "since the Dragons win when the stock runs out.",
    slay: "The tail is gone. Cut the head with a king or an ace, and the Peasants win.",
    grow:
      "You are a Dragon: keep the head alive until the stock runs out. Lay a card on the " +
      "tail. High ones are hard to cut.",
    gather: "A Dragon lays a card only when holding five. Pass, and you will draw another.",
    cheat:
      "A cheat lays several cards at once. The rules allow it, but you must draw back up to " +
      "five cards before you lay again.",
  },
};
