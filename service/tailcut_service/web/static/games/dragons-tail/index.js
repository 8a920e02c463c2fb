import { HEAD } from "../../cards/card.js";
import { count } from "../../ui/words.js";
import { felt } from "./felt.js";
import { lesson } from "./lesson.js";
import { history, panels } from "./piles.js";
import { actionInWords } from "./turn.js";

export const dragonsTail = {
  title: "Dragon’s Tail",
  showcase: [HEAD, "KS", "QD", "9C", "4H"],
  felt,
  panels,
  history,
  lesson,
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
  step: "Turn",
  stepOf: (view) => view.turns + 1,
  rounds,
  finalScore: ({ turns, tail }) => `${count(turns, "turn")}, with a tail of ${tail.length}`,
};

/** A round is a turn for each seat, and the story gives it a heading. */
function rounds(frames) {
  const turnsBefore = ({ game }) => game.view.turns;
  const hasHeading = ({ record, story }) => record.event.type === "CardDrawn" && !story[0].depth;
  const later = frames.filter((it) => hasHeading(it) && turnsBefore(it) > turnsBefore(frames[0]));
  return [frames[0], ...later].map((opening, place) => {
    const [first, last] = [turnsBefore(opening) + 1, turnsBefore(later[place] ?? frames.at(-1))];
    const label = last > first ? `Turns ${first}–${last}` : `Turn ${first}`;
    return { from: opening.record.version, opening, label };
  });
}
