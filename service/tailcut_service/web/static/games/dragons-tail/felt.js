// The table of Dragon's Tail: the seats along the top, and the beast across the middle.

import { HEAD, card } from "../../cards/card.js";
import { HIDDEN, JOKER, chips } from "../../cards/suits.js";
import { nearSide } from "../../table/near-side.js";
import { clockwise, seatPlate, tag } from "../../table/seat.js";
import { sentence } from "../../table/story.js";
import { h } from "../../ui/dom.js";
import { count } from "../../ui/words.js";
import { choices, offer, request } from "./turn.js";

export function felt(scene) {
  const { view, options } = scene.game;
  const { event } = scene.records.at(-1);
  const dealt = !["roles", "deal"].includes(view.phase);
  const [near, ...others] = clockwise(scene.game);
  const held = (seat) => sorted(view.hands[seat], options.ace_high);
  const about = (seat) => ({
    tags: [role(view, seat), event.type === "RolesDrawn" && chips(event.draws[seat])],
    out: view.surrendered.includes(seat),
  });
  const plate = (seat) => seatPlate(scene, seat, { ...about(seat), held: held(seat) });
  return h(
    "div.felt.dragons-tail",
    { is: { crowded: others.length > 5 } },
    h(
      "div.board",
      h("div.gallery", others.map(plate)),
      h(
        "div.lair",
        dealt && stock(view),
        view.head && beast(scene.game),
        scene.live && lastMove(scene),
      ),
    ),
    nearSide(scene, near, {
      request: request(scene),
      choices: choices(scene),
      held: { cards: held(near), offer: offer(scene) },
      about: about(near),
    }),
  );
}

function sorted(cards, aceHigh) {
  const order = aceHigh ? "23456789TJQKA" : "A23456789TJQK";
  const place = (code) => (code === JOKER ? order.length : order.indexOf(code[0]));
  return cards.toSorted((a, b) => place(a) - place(b) || a.localeCompare(b));
}

function role(view, seat) {
  if (!view.dragons.length) return null;
  if (view.dragons.includes(seat)) return tag("dragon", "Dragon");
  return tag("plain", view.surrendered.includes(seat) ? "Surrendered" : "Peasant");
}

function stock({ stock_size: size, turns, hands }) {
  const isDealt = turns > 0 || hands.some((hand) => hand.length > 0);
  return h(
    "div.stock",
    { is: { spent: isDealt && size === 0 } },
    h("span", { "aria-hidden": true }, card(HIDDEN)),
    h("p", h("b", isDealt ? size : "–"), " in stock"),
  );
}

function beast({ view: { tail }, outcome }) {
  const slain = outcome?.reason === "head_slain";
  const segment = (code, place) =>
    h("li", { key: `${place}/${code}`, is: { exposed: place === tail.length - 1 } }, card(code));
  return h(
    "div.beast",
    { is: { long: tail.length > 9 } },
    h("div.head", { is: { slain, exposed: !tail.length && !slain } }, card(HEAD)),
    h(
      "ol.tail",
      { "aria-label": `Tail of ${count(tail.length, "card")}, the exposed one last` },
      tail.map(segment),
    ),
  );
}

/** On a phone the story is out of sight, so the latest move is told on the felt too. */
function lastMove(scene) {
  const line = scene.story.findLast(({ mover }) => mover !== null) ?? scene.story.at(-1);
  return h("p.last-move", sentence(line, scene));
}
