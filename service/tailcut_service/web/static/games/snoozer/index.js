import { number } from "../../ui/words.js";
import { felt } from "./felt.js";
import { lesson } from "./lesson.js";
import { history, panels } from "./scores.js";
import { actionInWords } from "./turn.js";

export const snoozer = {
  title: "Snoozer",
  showcase: ["5H", "9H", "JK", "KH", "AH"],
  felt,
  panels,
  history,
  lesson,
  action: actionInWords,
  moves: {
    Bid: "bid",
    Passed: "pass",
    TrumpCalled: "call_trump",
    Discarded: "discard",
    CardPlayed: "play",
  },
  pauses: {
    Dealt: 900,
    Bid: 800,
    Passed: 650,
    TrumpCalled: 1000,
    CardPlayed: 700,
    TrickWon: 1300,
    RoundScored: 3000,
  },
  step: "Round",
  stepOf: (view) => view.round,
  // A round begins one record before there are cards to look at.
  rounds: (frames) =>
    frames
      .filter(({ record }, place) => !place || record.event.type === "Dealt")
      .map((opening) => ({
        from: opening.record.version - 1,
        opening,
        label: `Round ${opening.game.view.round}`,
      })),
  finalScore: ({ totals, side_of }, seat) =>
    [totals[side_of[seat]], Math.max(...totals.toSpliced(side_of[seat], 1))].map(number).join(" to "),
};
