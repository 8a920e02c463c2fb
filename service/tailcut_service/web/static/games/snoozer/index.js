import { felt } from "./felt.js";
import { rules } from "./rules.js";
import { history, panels } from "./scores.js";
import { reasons, tell } from "./story.js";

export const snoozer = {
  title: "Snoozer",
  showcase: ["5H", "9H", "JK", "KH", "AH"],
  rules,
  felt,
  panels,
  tell,
  reasons,
  history,
  pauses: {
    Dealt: 900,
    Bid: 800,
    Passed: 650,
    TrumpCalled: 1000,
    CardPlayed: 700,
    TrickWon: 1300,
    RoundScored: 3000,
  },
  rounds: (frames) => frames.filter(({ record }) => record.event.type === "Dealt"),
};
