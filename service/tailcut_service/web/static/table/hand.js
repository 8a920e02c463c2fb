// The nearest seat's cards, and the prompt and buttons that go with them.

import { serverNow } from "../api/client.js";
import { card } from "../cards/card.js";
import { cardName } from "../cards/suits.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { duration, listed } from "../ui/words.js";

const HURRY_SECONDS = 10;
const ARROWS = { ArrowLeft: -1, ArrowRight: 1 };

/**
 * `offer(code, key)` says what a card can do: `{ use, picked, note }`, or nothing if it is not
 * legal. With several decks a hand may hold a card twice, so `key` tells the copies apart.
 */
export function hand(scene, cards, offer) {
  const copies = {};
  const offers = cards.map((code) => {
    copies[code] = (copies[code] ?? 0) + 1;
    const key = `${code}/${copies[code]}`;
    return { code, key, ...offer(code, key) };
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
      "aria-label": note ? `${cardName(code)}, ${note}` : cardName(code),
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
  // Only the reader's own turn is announced; the account already tells of everyone else's.
  return h(
    "div.prompt",
    { is: { yours } },
    h(
      "div.prompt-line",
      { tabindex: -1 },
      h("p", { role: "status" }, yours && request),
      !yours && h("p", scene.caption ?? waiting),
      scene.clock && game.deadline && clock(game.deadline),
    ),
    h("div.choices", yours && buttons),
  );
}

function clock(deadline) {
  const left = Math.max(0, Math.ceil((Date.parse(deadline) - serverNow()) / 1000));
  const digits = `${Math.floor(left / 60)}:${String(left % 60).padStart(2, "0")}`;
  return h(
    "span.clock",
    { role: "timer", title: "Time until a bot moves", is: { hurry: left <= HURRY_SECONDS } },
    icon("clock"),
    left < 3600 ? digits : duration(left),
  );
}
