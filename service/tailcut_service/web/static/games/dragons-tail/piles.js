// What the Peasants have cut, and the course of the fight as a chart.

import { chips } from "../../cards/suits.js";
import { lineChart } from "../../stats/line-chart.js";
import { empty, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";

export function panels({ game, people }) {
  const pile = (cards, seat) =>
    cards.length > 0 && h("div", { key: seat }, h("dt", people.name(seat)), h("dd", chips(cards)));
  const piles = game.view.piles.map(pile).filter(Boolean);
  const scrollable = { tabindex: 0, role: "group", "aria-label": "Cards cut" };
  return panel(
    "Peasants’ piles",
    piles.length ? h("div.piles", scrollable, h("dl", piles)) : empty("Cut cards pile up here."),
  );
}

export function history(scores, { game }) {
  const line = (label, name) => ({ label, values: scores.history.map((turn) => turn[name]) });
  return lineChart({
    title: "Cards",
    step: "Turn",
    lines: [line("Stock", "stock_size"), line("Tail", "tail_length"), line("Cuts", "cuts")],
    at: scores.history.slice(1).filter((turn) => turn.version <= game.version).length,
  });
}
