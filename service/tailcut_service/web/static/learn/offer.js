// The lobby's offer of a lesson in each game.

import { createGame } from "../api/moves.js";
import { rulesets } from "../games/index.js";
import { goToTable } from "../lobby/create.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { attempt } from "../ui/toasts.js";
import { LESSON_TAG } from "./lesson.js";

const LESSON = {
  seats: ["me", "bot", "bot", "bot"],
  tag: LESSON_TAG,
  visibility: "unlisted",
  // A week is the longest turn that the server allows.
  turn_seconds: 604_800,
};

/** `offered` are the server's rulesets that this page can draw. */
export function lessonButtons(offered) {
  const button = ({ name }) => {
    const { title, lesson } = rulesets.get(name);
    const table = { ruleset: name, ...LESSON, ...lesson.table };
    const onclick = attempt(() => goToTable(() => createGame(table)));
    return h("button", { onclick }, icon("bulb"), `Learn to play ${title}`);
  };
  return h("div.lessons", offered.map(button));
}
