// The cards of the nearest seat.

import { card } from "../cards/card.js";
import { h } from "../ui/dom.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * `offer(code, key)` says what a card can do. A legal card has `{ use, picked, note }`, and one
 * that the rules bar has `{ refused }`, an action with it that the server must turn down. With
 * several decks a hand may hold a card twice, so `key` tells the copies apart. `face` draws a card.
 */
export function hand(scene, seat, { cards, offer, face = card }) {
  const copies = {};
  const offers = cards.map((code) => {
    copies[code] = (copies[code] ?? 0) + 1;
    const key = `${code}/${copies[code]}`;
    return { code, key, ...(scene.live ? offer(code, key) : { note: scene.worth?.(seat, code) }) };
  });
  // Once a card is picked it is the hand's only stop, so that Tab goes on to the buttons.
  const stop = offers.find(({ picked }) => picked);
  const slot = (offered) => {
    const { code, key, use, refused, picked } = offered;
    const hinted = use && scene.hinted === code;
    const note = hinted ? "hint" : offered.note;
    const is = { legal: use, barred: refused, picked, hinted };
    const shown = h("span.face", face(code), note && h("span.note", note));
    if (!scene.live) return h("li", { key }, h("span.held", { is }, shown));
    const button = {
      is,
      onclick: use ?? (refused && (() => scene.askWhyNot(refused))),
      tabindex: use && (!stop || stop === offered) ? 0 : -1,
      "aria-disabled": !use,
      "aria-pressed": picked,
    };
    return h("li", { key }, h("button.held", button, shown));
  };
  return h("ul.hand", { "aria-label": "Hand", onkeydown: stepAlong }, offers.map(slot));
}

function stepAlong(event) {
  if (!(event.key in ARROWS)) return;
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons.at((buttons.indexOf(event.target) + ARROWS[event.key]) % buttons.length).focus();
  event.preventDefault();
}
