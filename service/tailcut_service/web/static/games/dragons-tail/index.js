import { HEAD } from "../../cards/card.js";
import { felt } from "./felt.js";
import { history, panels } from "./piles.js";
import { actionInWords } from "./turn.js";

export const dragonsTail = {
  title: "Dragon’s Tail",
  showcase: [HEAD, "KS", "QD", "9C", "4H"],
  felt,
  panels,
  history,
  action: actionInWords,
  moves: {
    Passed: "pass",
    TailGrown: "grow",
    TailCut: "cut",
    HeadSlain: "cut",
    PileReshuffled: "reshuffle",
    CardGiven: "give",
    Surrendered: "surrender",
  },
  pauses: {
    RolesDrawn: 3000,
    Dealt: 500,
    CardDrawn: 450,
    Passed: 450,
    TailGrown: 850,
    TailCut: 1000,
    CardGiven: 800,
    PileReshuffled: 1400,
    Surrendered: 1400,
    HeadSlain: 1200,
  },
  // The story gives each round of turns a heading.
  rounds: (frames) =>
    frames
      .filter(({ record, story }) => record.event.type === "CardDrawn" && !story[0].depth)
      .map((opening) => ({ from: opening.record.version, opening })),
};
