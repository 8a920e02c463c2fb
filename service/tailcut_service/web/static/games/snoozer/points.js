// The trumps that score, and the mark that they carry.

import { card } from "../../cards/card.js";
import { JOKER } from "../../cards/suits.js";
import { h } from "../../ui/dom.js";
import { count } from "../../ui/words.js";

const JOKER_POINTS = 15;
const TRUMP_POINTS = { A: 1, 2: 1, J: 1, T: 1, 3: 3, 5: 5, 9: 9 };

/** A card with its points, if it has any. Until `trump` is called only the joker is sure to. */
export function markedCard(code, trump) {
  const points = code === JOKER ? JOKER_POINTS : code[1] === trump && TRUMP_POINTS[code[0]];
  return [card(code), points && mark(points)];
}

const mark = (points) =>
  h("span.points", { role: "img", "aria-label": count(points, "point") }, points);
