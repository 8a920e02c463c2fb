// Snoozer's score sheet, last trick and score chart.

import { card } from "../../cards/card.js";
import { SUIT_NAMES, chips, suitSign } from "../../cards/suits.js";
import { lineChart } from "../../stats/line-chart.js";
import { isInherited } from "../../table/story.js";
import { dataTable, empty, panel } from "../../ui/controls.js";
import { h } from "../../ui/dom.js";
import { count, number, signed } from "../../ui/words.js";

/** What scores: a partnership, or a seat by itself. A player's own partnership comes first. */
export function sides({ game: { view, options }, people }) {
  if (options.teams && people.you !== null) {
    const ours = view.side_of[people.you];
    return [
      { side: ours, label: "We" },
      { side: 1 - ours, label: "They" },
    ];
  }
  return view.totals.map((_, side) => {
    const seats = [...view.side_of.keys()].filter((seat) => view.side_of[seat] === side);
    const named = (seat, place) => [place > 0 && h("span.and", " & "), people.name(seat)];
    return { side, label: seats.map(named) };
  });
}

export const trickPlays = ({ leader, cards }) =>
  cards.map((code, place) => ({ seat: (leader + place) % cards.length, card: code }));

export const panels = (scene) => [scoreSheet(scene), lastTrick(scene), discards(scene)];

function scoreSheet(scene) {
  const rows = [];
  let trump, lastBid;
  for (const record of scene.records) {
    const { event } = record;
    if (event.type === "Bid") lastBid = record;
    if (event.type === "TrumpCalled") trump = event.suit;
    if (event.type === "RoundScored") rows.push(scoreRow(scene, event, trump, lastBid));
  }
  const title = `Score sheet, to ${scene.game.options.target}`;
  if (!rows.length) return panel(title, empty("Scores appear after the first round."));
  const headings = ["Contract", ...sides(scene).map(({ label }) => label)];
  const scrollable = { tabindex: 0, role: "group", "aria-label": "Rounds" };
  return panel(title, h("div.score-sheet", scrollable, dataTable(headings, rows)));
}

function scoreRow(scene, { round, bidder, bid, made, change, totals }, trump, lastBid) {
  const contract = h(
    "span.contract",
    h("small", round),
    isInherited(lastBid, scene) ? `Seat ${bidder + 1}` : scene.people.name(bidder),
    h(made ? "b" : "s", bid),
    h("span.token", suitSign(trump)),
    h("span.unseen", `in ${SUIT_NAMES[trump]}, ${made ? "made" : "missed"}`),
  );
  return [
    contract,
    ...sides(scene).map(({ side }) => [
      change[side] !== 0 && h("small", signed(change[side])),
      " ",
      number(totals[side]),
    ]),
  ];
}

function lastTrick({ game, people }) {
  const trick = game.view.tricks.at(-1);
  if (!trick) return null;
  const played = ({ seat, card: code }) =>
    h("li", { is: { winning: seat === trick.winner } }, card(code), people.who(seat));
  return panel(
    "Last trick",
    h("ol.last-trick", trickPlays(trick).map(played)),
    h("p.aside", people.who(trick.winner), ` took it, with ${count(trick.points, "point")}.`),
  );
}

function discards({ game }) {
  const cards = game.view.discards[game.you];
  return cards?.length > 0 && panel("Discards", chips(cards));
}

export function history(scores, scene) {
  const line = ({ label, side }) => ({
    label,
    values: [0, ...scores.history.map((round) => round.totals[side])],
  });
  const at = scores.history.filter((round) => round.version <= scene.game.version).length;
  return lineChart({ title: "Score", step: "Round", lines: sides(scene).map(line), at });
}
