// A turn of Snoozer: the legal actions as cards to click and buttons to press.

import { SUIT_NAMES, chips, suitSign } from "../../cards/suits.js";
import { h } from "../../ui/dom.js";
import { icon } from "../../ui/icons.js";
import { spelledOut } from "../../ui/words.js";

const legal = ({ game }, type) => game.legal_actions.filter((action) => action.type === type);

/** The kind of decision that the seat in turn faces. */
export function decision({ game: { view } }) {
  if (view.phase !== "play") return view.phase;
  if (view.trick.length) return "follow";
  return view.tricks.length ? "lead" : "open";
}

export const request = (scene) =>
  ({
    bid: "Your bid. How many points?",
    trump: "You won the bidding. Call trumps.",
    discard: "Pick cards to discard, down to six.",
    open: "Your lead. It must be a trump.",
    lead: "Your lead. Play any card.",
    follow: "Your turn. Play a card.",
  })[decision(scene)];

export const offer = (scene) => (code) => {
  if (legal(scene, "discard").length) return offerToDiscard(scene, code);
  const plays = legal(scene, "play");
  const play = plays.find((action) => action.card === code);
  if (play) return { use: () => scene.act(play) };
  return plays.length ? { refused: { type: "play", card: code } } : null;
};

function offerToDiscard(scene, code) {
  const refusal = (cards) => ({ refused: { type: "discard", cards } });
  // After the picked cards this one might be allowed, so it is asked about by itself.
  if (!legal(scene, "discard").some(({ cards }) => cards.includes(code))) return refusal([code]);
  const chosen = scene.choice ?? [];
  const picked = chosen.includes(code);
  const toggled = picked ? chosen.filter((other) => other !== code) : [...chosen, code];
  if (!mayDiscard(scene, toggled)) return refusal(toggled);
  return { picked, use: () => scene.choose(toggled) };
}

function mayDiscard({ game }, cards) {
  const { most, keep_one_of: needed } = game.view.discarding;
  return cards.length <= most && (!needed.length || needed.some((code) => !cards.includes(code)));
}

export function choices(scene) {
  const send = (action) => ({ onclick: () => scene.act(action) });
  return [
    legal(scene, "pass").map((pass) => h("button", send(pass), "Pass")),
    bidding(scene),
    legal(scene, "call_trump").map((call) =>
      h(
        "button",
        send(call),
        h("span.token", suitSign(call.suit)),
        spelledOut(SUIT_NAMES[call.suit]),
      ),
    ),
    legal(scene, "discard").length > 0 && discarding(scene),
  ];
}

function bidding(scene) {
  const bids = legal(scene, "bid");
  if (!bids.length) return null;
  const [min, max] = [bids[0].points, bids.at(-1).points];
  const bid = bids.find(({ points }) => points === scene.choice) ?? bids[0];
  const choose = (points) => scene.choose(Math.min(max, Math.max(min, points)));
  const step = (by, label, sign) =>
    h("button.round", { "aria-label": label, onclick: () => choose(bid.points + by) }, icon(sign));
  const oninput = (event) => choose(event.target.valueAsNumber);
  return [
    h(
      "div.stepper",
      step(-1, "Lower", "minus"),
      h("input", { type: "range", min, max, value: bid.points, oninput, "aria-label": "Points" }),
      step(1, "Higher", "plus"),
    ),
    h("button.primary.bid", { onclick: () => scene.act(bid) }, `Bid ${bid.points}`),
  ];
}

function discarding(scene) {
  const cards = scene.choice ?? [];
  const kept = scene.game.view.hands[scene.game.you].length - cards.length;
  const onclick = () => scene.act({ type: "discard", cards });
  return h(
    "button.primary",
    { onclick, disabled: !cards.length },
    `Discard ${cards.length}, keep ${kept}`,
  );
}

export const actionInWords = (action) =>
  ({
    pass: () => "Pass",
    bid: () => `Bid ${action.points}`,
    call_trump: () => `Call ${SUIT_NAMES[action.suit]}`,
    discard: () => ["Discard ", chips(action.cards)],
    play: () => ["Play ", chips([action.card])],
  })[action.type]();
