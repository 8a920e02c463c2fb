// Dragon's Tail in words.

import { HIDDEN, chip, chips } from "../../cards/suits.js";
import { listed } from "../../ui/words.js";

const CHEATS = { low_cards: "low cards", four_of_a_kind: "four of a kind", joker: "a joker" };

export const reasons = {
  head_slain: "The Peasants slew the dragon.",
  stock_empty: "The stock ran out with the dragon still alive.",
  surrender: "Every Peasant surrendered.",
  turn_limit: "The dragon outlasted the turn limit.",
};

export function tell(event, { who, whom, whose }) {
  const subject = who(event.seat);
  switch (event.type) {
    case "RolesDrawn":
      return [
        listed(event.dragons.map((seat, place) => (place ? whom : who)(seat))),
        ` drew highest and became the Dragon${event.dragons.length > 1 ? "s" : ""}.`,
      ];
    case "CardDrawn":
      return event.card !== HIDDEN && [subject, " drew ", chip(event.card), "."];
    case "TailGrown": {
      const verb = event.cheat
        ? `cheated with ${CHEATS[event.cheat] ?? "several cards"}:`
        : "grew the tail with";
      return [subject, ` ${verb} `, chips(event.cards), "."];
    }
    case "TailCut":
      return [subject, " cut ", chip(event.cut), " with ", chip(event.card), "."];
    case "HeadSlain":
      return [subject, " slew the head with ", chip(event.card), "."];
    case "PileReshuffled":
      return [subject, " shuffled a joker and ", whose(event.pile), " pile into the stock."];
    case "CardGiven":
      return [subject, " gave ", chip(event.card), " to ", whom(event.to), "."];
    case "Surrendered":
      return [
        subject,
        " surrendered",
        event.cards.length > 0 && [", showing ", chips(event.cards)],
        ".",
      ];
  }
}

/** A round of turns begins whenever the Dragon who opened the game draws. */
export function rounds(frames) {
  return frames.filter(
    ({ record: { event }, game }) =>
      event.type === "CardDrawn" && event.seat === game.view.dragons[0],
  );
}
