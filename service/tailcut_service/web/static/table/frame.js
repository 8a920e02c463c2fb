// What surrounds the felt, whether the game is live or replayed.

import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { setting, spelledOut } from "../ui/words.js";

export function rulesButton(ruleset, options) {
  const option = ([name, value]) => h("div", h("dt", spelledOut(name)), h("dd", setting(value)));
  const onclick = () =>
    openDialog(`How to play ${ruleset.title}`, () =>
      h(
        "div.rules",
        ruleset.rules(),
        options && [h("h3", "At this table"), h("dl", Object.entries(options).map(option))],
      ),
    );
  return h("button.quiet", { type: "button", onclick }, icon("book"), "Rules");
}

export function tableHeading(game, ruleset, labels, ...tools) {
  const badges = [
    ...labels,
    game.practice && "Practice",
    game.visibility === "unlisted" && "Unlisted",
  ];
  return h(
    "div.table-heading",
    h("h1", ruleset.title),
    badges.map((badge) => badge && h("span.badge", badge)),
    h("div.tools", rulesButton(ruleset, game.options), tools),
  );
}

export const tableLayout = (heading, middle, beside) =>
  h(
    "div.table-page",
    h("div.table-top", heading),
    h("div.table-middle", middle),
    h("div.table-side", beside),
  );
