// A turn of Dragon's Tail. A card may have several uses, so the player picks it and then one of them.

import { JOKER, chip, chips } from "../../cards/suits.js";
import { h } from "../../ui/dom.js";
import { count } from "../../ui/words.js";

const isCheat = (action) => action.type === "grow" && action.cards.length > 1;

/** The legal actions to show under a card. "Joker, then a card" goes under that other card. */
function usesOf({ game }, code) {
  return game.legal_actions.filter((action) => {
    if (action.type === "reshuffle") return code === JOKER;
    if (action.type !== "grow") return action.card === code;
    return code === JOKER ? action.cards.at(-1) === JOKER : action.cards.includes(code);
  });
}

export function request({ game }) {
  const can = (type) => game.legal_actions.some((action) => action.type === type);
  const ways = [
    can("grow") && "grow the tail",
    can("cut") && (game.view.tail.length ? "cut the tail" : "slay the dragon"),
    can("reshuffle") && "reshuffle",
    can("give") && "give away",
  ].filter(Boolean);
  if (!ways.length) return "Your turn. You can only pass.";
  return `Your turn. Pick a card to ${ways.join(" or ")}.`;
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
  const passes = scene.game.legal_actions.filter((action) => action.type === "pass");
  const uses = scene.choice ? usesOf(scene, scene.choice.code) : [];
  const button = (action) => {
    const is = { primary: action.type === "cut" || action.type === "grow" };
    const props = { is, key: JSON.stringify(action), onclick: () => scene.act(action) };
    return h("button", props, h("span", label(action, scene)));
  };
  return [...uses, ...passes].map(button);
}

function label(action, { game: { view }, people }) {
  switch (action.type) {
    case "grow":
      return [isCheat(action) ? "Cheat: lay " : "Lay ", chips(action.cards)];
    case "cut":
      return [
        view.tail.length ? ["Cut ", chip(view.tail.at(-1))] : "Slay",
        " with ",
        chip(action.card),
      ];
    case "give":
      return ["Give to ", people.whom(action.to)];
    case "reshuffle":
      return [
        "Reshuffle ",
        people.whose(action.pile),
        ` ${count(view.piles[action.pile].length, "card")}`,
      ];
    default:
      return "Pass";
  }
}
