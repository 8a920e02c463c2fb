// Lines over steps. The labels are HTML, so that they keep their size as the plot stretches.

import { h } from "../ui/dom.js";
import { number } from "../ui/words.js";

const MOST_TICKS = 4;

/** Round values that span the data. */
function ticksFor(values) {
  const low = values.reduce((a, b) => Math.min(a, b));
  const high = values.reduce((a, b) => Math.max(a, b), low + 1);
  const power = 10 ** Math.max(0, Math.floor(Math.log10((high - low) / MOST_TICKS)));
  const step = [1, 2, 5, 10].map((n) => n * power).find((n) => (high - low) / n <= MOST_TICKS);
  const [first, last] = [Math.floor(low / step), Math.ceil(high / step)];
  return Array.from({ length: last - first + 1 }, (_, place) => (first + place) * step);
}

/**
 * Each of `lines` has a `label` and `values`, one for each step from `first`. `at` marks a step, and
 * the key gives the value there, unless a line has another for `now`.
 */
export function lineChart({ title, step, lines, at, first = 0 }) {
  const steps = lines[0].values.length - 1;
  if (steps < 1) return h("p.empty", `A chart needs more than one ${step.toLowerCase()}.`);
  const ticks = ticksFor(lines.flatMap((line) => line.values));
  const x = (place) => (100 * place) / steps;
  const y = (value) => (100 * (ticks.at(-1) - value)) / (ticks.at(-1) - ticks[0]);
  const trace = ({ values }, series) =>
    h(`polyline.series-${series}`, {
      points: values.map((value, place) => `${x(place)},${y(value)}`).join(" "),
    });
  const key = ({ label, values, now }, series) =>
    h(
      "li",
      h(
        "svg",
        { viewBox: "0 0 20 4", "aria-hidden": true },
        h(`path.series-${series}`, { d: "M0 2H20" }),
      ),
      h("span", label),
      at !== undefined && h("b", number(now ?? values[at])),
    );
  return h(
    "figure.line-chart",
    h(
      "div.plot",
      { role: "img", "aria-label": `${title} by ${step.toLowerCase()}` },
      ticks.map((tick) => h("span.tick", { vars: { y: `${y(tick)}%` } }, number(tick))),
      h(
        "svg",
        { viewBox: "0 0 100 100", preserveAspectRatio: "none" },
        ticks.map((tick) => h("path.rule", { d: `M0 ${y(tick)}H100` })),
        at !== undefined && h("path.now", { d: `M${x(at)} 0V100` }),
        lines.map(trace),
      ),
    ),
    h("p.axis", { "aria-hidden": true }, h("span", first), step, h("span", first + steps)),
    h("figcaption", h("ul", lines.map(key))),
  );
}
