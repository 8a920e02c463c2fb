// A turn of Dragon's Tail. A card may have several uses, so the player picks it and then one of them.

import { JOKER, chip, chips } from "../../cards/suits.js";
import { h } from "../../ui/dom.js";
import { count } from "../../ui/words.js";

const isCheat = (action) => action.type === "grow" && action.cards.length > 1;

/** The legal actions to show under a card. "Joker, then a card" goes under that other card. */
function usesOf({ game }, code) {
  const isUse = (action) => {
    if (action.type === "reshuffle") return code === JOKER;
    if (action.type !== "grow") return action.card === code;
    return code === JOKER ? action.cards.at(-1) === JOKER : action.cards.includes(code);
  };
  return game.legal_actions.filter(isUse).map((action) => exposing(action, code));
}

/** A cheat is listed in one order but allowed in others, so the picked card goes on last. */
function exposing(action, code) {
  if (!isCheat(action)) return action;
  const others = action.cards.toSpliced(action.cards.lastIndexOf(code), 1);
  return { ...action, cards: [...others, code] };
}

export function request(scene) {
  const { game, choice } = scene;
  if (choice && usesOf(scene, choice.code).some(isCheat))
    return "The card that you pick ends up exposed.";
  const can = (type) => game.legal_actions.some((action) => action.type === type);
  if (can("grow")) return "Your turn. Pick a card for the tail.";
  if (can("cut") && !game.view.tail.length) return "Your turn. Slay the dragon!";
  if (can("cut")) return `Your turn. Pick a card to ${can("give") ? "cut or give" : "cut with"}.`;
  if (can("give")) return "Your turn. Pick a card to part with.";
  return can("reshuffle") ? "Your turn. Pick the joker, or pass." : "Your turn. You can only pass.";
}

export const offer = (scene) => (code, key) => {
  const uses = usesOf(scene, code);
  if (!uses.length) return null;
  const picked = scene.choice?.key === key;
  const cuts = uses.some((action) => action.type === "cut");
  const note = cuts ? "cut" : uses.some(isCheat) && "cheat";
  return { picked, note, use: () => scene.choose(picked ? null : { code, key }) };
};

export function choices(scene) {
  const { view, legal_actions } = scene.game;
  const { whom, whose } = scene.people;
  const uses = scene.choice ? usesOf(scene, scene.choice.code) : [];
  const buttons = (actions, type, selector, label) =>
    actions
      .filter((action) => action.type === type)
      .map((action) => {
        const props = { key: JSON.stringify(action), onclick: () => scene.act(action) };
        return h(selector, props, h("span", label(action)));
      });
  const target = view.tail.length ? ["Cut ", chip(view.tail.at(-1))] : "Slay";
  const lay = (grow) => [isCheat(grow) ? "Cheat: lay " : "Lay ", chips(grow.cards)];
  const pile = ({ pile }) => [whose(pile), ` ${count(view.piles[pile].length, "card")}`];
  return [
    buttons(uses, "cut", "button.primary", ({ card }) => [target, " with ", chip(card)]),
    buttons(uses, "grow", "button.primary", lay),
    group("Reshuffle", buttons(uses, "reshuffle", "button", pile)),
    group(
      "Give to",
      buttons(uses, "give", "button", ({ to }) => whom(to)),
    ),
    buttons(legal_actions, "pass", "button", () => "Pass"),
  ];
}

const group = (verb, buttons) =>
  buttons.length > 0 && h("div.targets", { role: "group", "aria-label": verb }, verb, buttons);

export const actionInWords = (action, { people }) =>
  ({
    pass: () => "Pass",
    surrender: () => "Surrender",
    grow: () => ["Lay ", chips(action.cards)],
    cut: () => ["Cut with ", chip(action.card)],
    give: () => ["Give ", chip(action.card), " to ", people.whom(action.to)],
    reshuffle: () => ["Reshuffle ", people.whose(action.pile), " pile"],
  })[action.type]();
