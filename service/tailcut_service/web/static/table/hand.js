// The nearest seat's cards, and the prompt and buttons that go with them.

import { card } from "../cards/card.js";
import { h } from "../ui/dom.js";
import { listed } from "../ui/words.js";

const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * `offer(code, key)` says what a card can do: `{ use, picked, note }`, or nothing if it is not
 * legal. With several decks a hand may hold a card twice, so `key` tells the copies apart.
 */
export function hand(scene, seat, cards, offer) {
  const copies = {};
  const offers = cards.map((code) => {
    copies[code] = (copies[code] ?? 0) + 1;
    const key = `${code}/${copies[code]}`;
    return { code, key, ...(scene.live ? offer(code, key) : { note: scene.worth?.(seat, code) }) };
  });
  const choosing = offers.some(({ use }) => use);
  const slot = ({ code, key, use, picked, note }) => {
    const is = { legal: use, barred: choosing && !use, picked };
    const face = [card(code), note && h("span.note", note)];
    if (!scene.live) return h("li", { key }, h("span.held", { is }, face));
    const button = {
      is,
      onclick: use,
      tabindex: use ? 0 : -1,
      "aria-disabled": !use,
      "aria-pressed": picked,
    };
    return h("li", { key }, h("button.held", button, face));
  };
  return h("ul.hand", { "aria-label": "Hand", onkeydown: stepAlong }, offers.map(slot));
}

function stepAlong(event) {
  if (!(event.key in ARROWS)) return;
  const buttons = [...event.currentTarget.querySelectorAll("button")];
  buttons.at((buttons.indexOf(event.target) + ARROWS[event.key]) % buttons.length).focus();
  event.preventDefault();
}

/** What the table is waiting for. `request` and `buttons` show when that is the reader. */
export function prompt(scene, request, buttons) {
  const { game, people, live } = scene;
  const yours = live && game.legal_actions.length > 0;
  const awaited = game.turn.filter((seat) => !live || seat !== game.you).map(people.name);
  const waiting = awaited.length > 0 && ["Waiting for ", listed(awaited)];
  // In play only the reader's own turn is announced, since the story tells of everyone else's.
  return h(
    "div.prompt",
    { is: { yours, idle: !live || game.outcome || game.you === null } },
    h(
      "div.prompt-line",
      { tabindex: -1 },
      h("p", { role: "status" }, yours ? request : scene.caption),
      !yours && !scene.caption && h("p", waiting),
    ),
    h("div.choices", { key: scene.turn }, yours && buttons),
  );
}
