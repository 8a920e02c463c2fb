// Snoozer in words.

import { HIDDEN, SUIT_NAMES, chip, chips } from "../../cards/suits.js";
import { count, listed, number } from "../../ui/words.js";

export const reasons = {
  target: "The target score was reached.",
  count_out: "Several sides passed the target, so the point cards were counted out in order.",
  round_limit: "The last round was played, and the highest total wins.",
};

export function tell(event, { who, whom }) {
  const subject = who(event.seat);
  switch (event.type) {
    case "RoundStarted":
      return [`Round ${event.round}, dealt by `, whom(event.dealer)];
    case "Bid":
      return [subject, ` bid ${event.points}.`];
    case "TrumpCalled":
      return [subject, ` called ${SUIT_NAMES[event.suit]}.`];
    case "Discarded": {
      const unseen = event.cards.includes(HIDDEN);
      return [
        subject,
        " discarded ",
        unseen ? count(event.cards.length, "card") : chips(event.cards),
        ".",
      ];
    }
    case "CardPlayed":
      return [subject, " played ", chip(event.card), "."];
    case "TrickWon":
      return [
        subject,
        " took the trick",
        event.points > 0 && ` and ${count(event.points, "point")}`,
        ".",
      ];
    case "RoundScored":
      return [
        who(event.bidder),
        ` ${event.made ? "made" : "missed"} the bid of ${event.bid}. The totals are `,
        listed(event.totals.map(number)),
        ".",
      ];
  }
}
