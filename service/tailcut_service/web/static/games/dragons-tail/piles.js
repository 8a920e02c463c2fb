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
  const line = (label, name, now) => ({ label, now, values: scores.history.map((it) => it[name]) });
  // The history has each turn's end, but the table also shows the draw that begins it.
  const stock = line("Stock", "stock_size", game.view.stock_size);
  const tail = line("Tail", "tail_length", game.view.tail.length);
  return lineChart({
    title: "Cards",
    step: "Turn",
    lines: [stock, tail, line("Cuts", "cuts")],
    at: scores.history.slice(1).filter((turn) => turn.version <= game.version).length,
  });
}
