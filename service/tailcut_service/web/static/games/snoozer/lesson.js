// A first game of Snoozer, and what a learner is told at each kind of decision.

import { decision } from "./turn.js";

export const lesson = {
  // This seed deals the learner the last bid, and a hand that is worth one.
  table: { seed: "lesson 22", options: { target: 50, max_rounds: 3 } },
  decision,
  sentences: {
    bid:
      "Bid how many of the 36 points you and your partner will take. The top bidder picks " +
      "trumps, so bid high with many cards of one suit.",
    trump:
      "Trumps beat every other suit, and only trumps score. Call a suit in which you hold " +
      "many cards, or high ones.",
    discard: "Keep your trumps, above all those marked with points, and throw low cards away.",
    open:
      "Everybody plays one card, and the best takes them all: that is a trick. A high trump " +
      "may catch the cards marked with points.",
    follow:
      "Play the suit that was led, or a trump. The highest trump takes the trick, or else the " +
      "highest of that suit. Gold marks are points.",
    lead: "You took the trick, so you start the next. The others must play your suit or a trump.",
  },
};
