// How a game ended, and what to do next.

import { playAgain } from "../lobby/create.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/notices.js";
import { cause, verdict } from "./account.js";

/** `game` has ended, and is seen through the reader's own eyes. */
export function result(game, { people, ruleset }, ...buttons) {
  const again = h("button.primary", { onclick: attempt(() => playAgain(game)) }, "Play again");
  return h(
    "section.banner.result",
    { "aria-label": "Result" },
    h("div", h("h2", verdict(game.outcome, people)), h("p", cause(game.outcome, ruleset))),
    h("div.buttons", buttons, game.you !== null && again),
  );
}
