// Rates with their intervals: a table that reads as a chart.

import { dataTable, empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { percent } from "../ui/words.js";

/**
 * `rate` and `size` name the measures in `items`, and `headings` are for the group, the rate and
 * the size. `label(item)` names a group, and `link(item)` leads to its games.
 */
export function rateChart(items, { headings: [group, measure, sample], rate, size, label, link }) {
  if (!items.length) return empty("No finished game matches yet. Play one, and it counts at once.");
  const row = (item) => {
    const [value, low, high] = [item[rate], item[`${rate}_low`], item[`${rate}_high`]];
    const interval = `95% interval ${percent(low)} to ${percent(high)}`;
    return [
      label(item),
      h("span.interval", {
        role: "img",
        "aria-label": interval,
        title: interval,
        vars: { value, low, high },
      }),
      [
        h("b", percent(value)),
        " ",
        h("small", { "aria-hidden": true }, `${Math.round(low * 100)}–${percent(high)}`),
      ],
      h("a", { href: link(item) }, item[size].toLocaleString("en"), h("span.unseen", ` ${sample}`)),
    ];
  };
  const scale = h("span.scale", h("span", "0"), h("span", "50%"), h("span", "100%"));
  return h("div.rates", dataTable([group, scale, measure, sample], items.map(row)));
}
