// The near side of the felt: what the table asks, the hand, the buttons and the seat's plate.

import { h } from "../ui/dom.js";
import { listed } from "../ui/words.js";
import { hand } from "./hand.js";
import { seatPlate } from "./seat.js";

/**
 * `request` and `choices` show when the table waits for the reader. `held` is for `hand`, and
 * `about` for `seatPlate`. The buttons are drawn above the hand, but follow it in the tab order.
 */
export function nearSide(scene, seat, { request, choices, held, about }) {
  const { game, live } = scene;
  const yours = live && game.legal_actions.length > 0;
  return h(
    "div.near-side",
    { is: { idle: !live || game.outcome || game.you === null } },
    prompt(scene, yours && request),
    hand(scene, seat, held),
    h("div.choices", { key: scene.turn }, yours && choices),
    h(
      "div.near",
      h("div.help", scene.hintButton),
      seatPlate(scene, seat, about),
      h("div.any-time", scene.anyTime),
    ),
  );
}

function prompt({ game, people, live, caption, advice }, request) {
  const awaited = game.turn.filter((seat) => !live || seat !== people.you);
  const waiting = awaited.length > 0 && ["Waiting for ", listed(awaited.map(people.name))];
  // A bot's move follows at once and is announced itself, so only a wait for a person is read out.
  const isSlow = live && awaited.some((seat) => game.seats[seat].control === "player");
  const status = request || caption || (isSlow && waiting);
  return h(
    "div.prompt",
    { is: { yours: request } },
    live && h("div.advice", { "aria-live": "polite" }, advice),
    h(
      "div.prompt-line",
      { tabindex: -1 },
      h("p", { role: "status" }, status),
      !status && h("p", waiting),
    ),
  );
}
