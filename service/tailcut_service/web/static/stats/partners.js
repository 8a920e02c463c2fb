// How Snoozer has gone with each partner.

import { getAll } from "../api/client.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { csvLink } from "./csv-link.js";
import { playerLink } from "./player-page.js";
import { rateChart } from "./rate-chart.js";

const ROWS = 10;

/** The reader's own partners, or for one who has had none, everybody's. */
export async function findPartners(signal) {
  const find = async (player) => {
    const filters = { ruleset: "snoozer", player };
    const items = await getAll("/stats/results", { ...filters, group_by: "partner" }, signal);
    return { filters, items: items.sort((a, b) => !a.partner - !b.partner || b.games - a.games) };
  };
  const own = me.get() && (await find(me.get().id));
  return own?.items.some(({ partner }) => partner) ? own : find();
}

/** The rows are those of the file. `unfold()`, if given, is what shows more than the first few. */
export function partnersPanel({ filters, items }, unfold) {
  const isFolded = unfold && items.length > ROWS;
  const chart = rateChart(isFolded ? items.slice(0, ROWS) : items, {
    headings: ["Partner", "Won", "Games"],
    rate: "win_rate",
    size: "games",
    label: ({ partner, partner_name }) => (partner ? playerLink(partner, partner_name) : "No partner"),
    link: ({ partner }) => links.facts("results", { ...filters, partner: partner ?? "null" }),
  });
  return panel(
    filters.player ? "Your games, by partner" : "Games won, by partner",
    chart,
    isFolded && h("button.more", { onclick: unfold }, `Show all ${items.length}`),
    items.length > 0 && csvLink("/stats/results", { ...filters, group_by: "partner" }),
  );
}
