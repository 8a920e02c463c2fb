// The four suits, and cards in words.

import { h } from "../ui/dom.js";

export const JOKER = "JK";
export const HIDDEN = "??";
export const SUIT_NAMES = { S: "spades", H: "hearts", D: "diamonds", C: "clubs" };
const RANK_NAMES = { A: "ace", K: "king", Q: "queen", J: "jack", T: "10" };

// Each fills a square from -50 to 50.
const SHAPES = {
  S: "M0-50C10-32 46-12 46 12 46 26 36 34 25 34 16 34 8 29 4 22 5 34 9 43 17 50H-17C-9 43-5 34-4 22-8 29-16 34-25 34-36 34-46 26-46 12-46-12-10-32 0-50Z",
  H: "M0 48C-10 30-48 6-48-20-48-36-36-46-24-46-12-46-3-38 0-28 3-38 12-46 24-46 36-46 48-36 48-20 48 6 10 30 0 48Z",
  D: "M0-52Q18-23 41 0 18 23 0 52-18 23-41 0-18-23 0-52Z",
  C: "M-17 50C-9 43-5 32-4 19A22.5 22.5 0 1 1-13-9 22.5 22.5 0 1 1 13-9 22.5 22.5 0 1 1 4 19C5 32 9 43 17 50Z",
};

export const rankIndex = (card) => card[0].replace("T", "10");

export function cardName(card) {
  if (card === HIDDEN) return "face-down card";
  if (card === JOKER) return "joker";
  return `${RANK_NAMES[card[0]] ?? card[0]} of ${SUIT_NAMES[card[1]]}`;
}

/** A suit's sign inside a drawing. */
export function pip(suit, x, y, size, upsideDown = false) {
  const transform = `translate(${x} ${y}) scale(${((upsideDown ? -1 : 1) * size) / 100})`;
  return h("path.pip", { d: SHAPES[suit], transform });
}

/** A suit's sign in running text. It is drawn, since fonts turn some of them into emoji. */
export const suitSign = (suit) =>
  h(
    `svg.sign.suit-${suit}`,
    { viewBox: "-52 -52 104 104", "aria-hidden": true },
    pip(suit, 0, 0, 100),
  );

/** A card small enough for a sentence. */
export function chip(card) {
  if (card === HIDDEN) return "a card";
  const label = { role: "img", "aria-label": cardName(card) };
  if (card === JOKER) return h("span.chip.joker", label, "Joker");
  return h(`span.chip.suit-${card[1]}`, label, rankIndex(card), suitSign(card[1]));
}

export const chips = (cards) => h("span.chips", cards.map(chip));

/** A sentence of the server's, with the cards that it spells, such as `TH`, drawn as chips. */
export const withChips = (text) =>
  text.split(/\b([2-9TJQKA][SHDC]|JK)\b/).map((part, place) => (place % 2 ? chip(part) : part));
