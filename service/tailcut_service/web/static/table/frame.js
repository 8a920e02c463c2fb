// What surrounds the felt, whether the game is live or replayed.

import { get } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { links } from "../ui/links.js";
import { markdown } from "../ui/markdown.js";
import { attempt } from "../ui/toasts.js";

/** The rules are the server's, written for the `seats` and `options` of a table if one is given. */
export function rulesButton(name, table) {
  const onclick = attempt(async () => {
    const query = table && { seats: table.seats.length, ...table.options };
    const { rules } = await get(`/rulesets/${name}`, query);
    openDialog(`How to play ${rulesets.get(name).title}`, () => h("div.rules", markdown(rules)));
  });
  return h("button.quiet", { type: "button", onclick }, icon("book"), "Rules");
}

export const tournamentButton = (game, is) =>
  h("a.button", { href: links.tournament(game.tournament), is }, "Back to the tournament");

export function tableHeading(game, ruleset, labels, ...tools) {
  const badges = [
    ...labels,
    game.voided && "Voided by the operator",
    game.practice && "Practice",
    game.visibility === "unlisted" && "Unlisted",
  ];
  return h(
    "div.table-heading",
    h("h1", ruleset.title),
    badges.map((badge) => badge && h("span.badge", badge)),
    game.tournament && h("a.badge", { href: links.tournament(game.tournament) }, "Tournament"),
    h("div.tools", rulesButton(game.ruleset, game), tools),
  );
}

/** A `steady` table is as high as the screen whatever is on it, so that its hand never moves. */
export const tableLayout = (heading, middle, beside, { steady = false } = {}) =>
  h(
    "div.table-page",
    { is: { steady } },
    h("div.table-main", h("div.table-top", heading), h("div.table-middle", middle)),
    h("div.table-side", beside),
  );
