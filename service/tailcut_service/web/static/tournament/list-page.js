// Tournaments as a list of links.

import { serverNow } from "../api/client.js";
import { isKnown, rulesets } from "../games/index.js";
import { gameRow } from "../lobby/game-list.js";
import { paged } from "../lobby/paged.js";
import { empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { ago, count } from "../ui/words.js";
import { progress, titleOf } from "./wording.js";

export const hostButton = () => h("a.button", { href: links.newTournament() }, "Host a tournament");

export function tournamentList(tournaments, advice) {
  const rows = tournaments.filter(isKnown).map((it) =>
    gameRow({
      ruleset: it.ruleset,
      href: links.tournament(it.id),
      title: [h("bdi", titleOf(it)), h("span", " · ", rulesets.get(it.ruleset).title)],
      detail: [
        progress(it),
        count(it.entrant_count, "player"),
        ago(it.created_at, serverNow()),
      ].join(" · "),
      verb: "Open",
    }),
  );
  return rows.length ? h("ul.game-list", rows) : empty(advice);
}

export async function tournamentsPage(page) {
  await paged("/tournaments", page, (tournaments, more) =>
    page.show(
      "Tournaments",
      h(
        "div.page",
        h("div.title-row", h("h1", "Tournaments"), hostButton()),
        h("div.panel", tournamentList(tournaments, "There is none yet. Host the first."), more),
      ),
    ),
  );
}
