// A playing card.

import { h } from "../ui/dom.js";
import { courtFigure, isCourt, jester } from "./figures.js";
import { HIDDEN, JOKER, cardName, pip, rankIndex } from "./suits.js";

// Per rank, the heights of the pips that stand in pairs, and of those on the centre line.
const PIPS = {
  2: [[], [32, 108]],
  3: [[], [32, 70, 108]],
  4: [[32, 108], []],
  5: [[32, 108], [70]],
  6: [[32, 70, 108], []],
  7: [[32, 70, 108], [51]],
  8: [
    [32, 70, 108],
    [51, 89],
  ],
  9: [[30, 57, 83, 110], [70]],
  T: [
    [30, 57, 83, 110],
    [43, 97],
  ],
};

/** The dragon's head lies face down, so it has a picture of its own. */
export const HEAD = "head";

const faces = new Map([
  [HEAD, h("span.card.dragon", { role: "img", "aria-label": "dragon’s head" })],
]);

/** `code` is the API's spelling: `TH`, `JK`, or `??` for a card that lies face down. */
export function card(code) {
  if (!faces.has(code)) faces.set(code, draw(code));
  return faces.get(code);
}

function draw(code) {
  const label = { role: "img", "aria-label": cardName(code), key: code };
  if (code === HIDDEN) return h("span.card.back", label);
  const face = { ...label, viewBox: "0 0 100 140" };
  if (code === JOKER) return h("svg.card.joker", face, bothWaysUp(jokerIndex()), jester());
  return h(`svg.card.suit-${code[1]}`, face, middle(code), bothWaysUp(index(code)));
}

const bothWaysUp = (...half) => [half, h("g", { transform: "rotate(180 50 70)" }, half)];

function index(code) {
  const narrowed = code[0] === "T" && { textLength: 19, lengthAdjust: "spacingAndGlyphs" };
  return [
    h("text.index", { x: 12.5, y: 23, ...narrowed }, rankIndex(code)),
    pip(code[1], 12.5, 35, 14),
  ];
}

const jokerIndex = () =>
  [..."JOKER"].map((letter, place) => h("text.index", { x: 11, y: 17 + 12 * place }, letter));

function middle([rank, suit]) {
  if (rank === "A") return [h("circle.halo", { cx: 50, cy: 70, r: 29 }), pip(suit, 50, 70, 38)];
  if (isCourt(rank)) {
    const frame = h("rect.frame", { x: 23, y: 13, width: 54, height: 114, rx: 3 });
    return [frame, bothWaysUp(courtFigure(rank), pip(suit, 30, 21, 9))];
  }
  const [paired, centred] = PIPS[rank];
  const column = (x, heights) =>
    heights.map((y) => pip(suit, x, y, paired.length > 3 ? 17.5 : 19.5, y > 70));
  return [column(35, paired), column(65, paired), column(50, centred)];
}
