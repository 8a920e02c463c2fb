// A turn of Dragon's Tail. A card may have several uses, so the player picks it and then one of them.

import { JOKER, chip, chips } from "../../cards/suits.js";
import { h } from "../../ui/dom.js";
import { guard } from "../../ui/guard.js";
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

/** The kind of decision that the seat in turn faces. */
export function decision(scene) {
  const { game, choice } = scene;
  const can = (type) => game.legal_actions.some((action) => action.type === type);
  if (choice && usesOf(scene, choice.code).some(isCheat)) return "cheat";
  if (isDragon(game)) return can("grow") ? "grow" : "gather";
  if (can("cut") && !game.view.tail.length) return "slay";
  if (can("cut")) return can("give") ? "cutOrGive" : "cut";
  if (can("give")) return "give";
  return can("reshuffle") ? "reshuffle" : "pass";
}

const isDragon = ({ view, you }) => view.dragons.includes(you);

export const request = (scene) =>
  USES[scene.choice?.use]?.question ??
  {
    cheat: "The card that you pick ends up exposed.",
    grow: "Your turn. Pick a card for the tail.",
    gather: "Your turn. You can only pass.",
    slay: "Your turn. Slay the dragon!",
    cut: "Your turn. Pick a card to cut with.",
    cutOrGive: "Your turn. Pick a card to cut or give.",
    give: "Your turn. Pick a card to part with.",
    reshuffle: "Your turn. Pick the joker, or pass.",
    pass: "Your turn. You can only pass.",
  }[decision(scene)];

export const offer = (scene) => (code, key) => {
  const { game, choice } = scene;
  if (!game.legal_actions.length) return null;
  const uses = usesOf(scene, code);
  if (!uses.length) {
    return { refused: isDragon(game) ? { type: "grow", cards: [code] } : { type: "cut", card: code } };
  }
  const picked = choice?.key === key;
  const cuts = uses.some((action) => action.type === "cut");
  const note = cuts ? "cut" : uses.some(isCheat) && "cheat";
  return { picked, note, use: () => scene.choose(picked ? null : { code, key }) };
};

// The uses of a card, in the order of their buttons. A use that can be made in several ways has one
// button, `opener`, which leads to a `question` and a button for each `way`.
const USES = {
  cut: {
    primary: true,
    label: (_, { game: { view } }) => (view.tail.length ? ["Cut ", chip(view.tail.at(-1))] : "Slay"),
  },
  grow: { primary: true, label: ({ cards }) => ["Lay ", chips(cards)] },
  cheat: {
    primary: true,
    label: ({ cards }) => ["Cheat: lay ", chips(cards)],
    opener: "Cheat…",
    question: "Lay which cards?",
    way: ({ cards }) => chips(cards),
  },
  reshuffle: {
    label: () => "Reshuffle",
    opener: "Reshuffle…",
    question: "Reshuffle whose pile?",
    way: ({ pile }, { game, people }) => [
      pile === game.you ? "Mine" : people.name(pile),
      h("small", ` ${count(game.view.piles[pile].length, "card")}`),
    ],
  },
  give: {
    label: ({ to }, { people }) => ["Give to ", people.whom(to)],
    opener: "Give…",
    question: "Give it to which Dragon?",
    way: ({ to }, { people }) => people.name(to),
  },
};

export function choices(scene) {
  const { choice, game } = scene;
  const uses = choice ? usesOf(scene, choice.code) : [];
  const ways = (use) => uses.filter((action) => (isCheat(action) ? "cheat" : action.type) === use);
  const button = (action, label, primary) => {
    const props = { key: JSON.stringify(action), is: { primary }, onclick: () => scene.act(action) };
    return h("button", props, h("span", label(action, scene)));
  };
  const step = (use, label, primary) => {
    const onclick = () => {
      // Other buttons take this one's place.
      guard();
      scene.choose({ ...choice, use });
    };
    return h("button", { key: label, is: { primary, quiet: !use }, onclick }, label);
  };
  if (choice?.use) {
    const { question, way, primary } = USES[choice.use];
    const buttons = ways(choice.use).map((action) => button(action, way, primary));
    const group = { role: "group", "aria-label": question };
    return h("div.ways", group, buttons, step(null, "Back"));
  }
  const offered = ([use, { label, opener, primary }]) =>
    ways(use).length > 1
      ? step(use, opener, primary)
      : ways(use).map((action) => button(action, label, primary));
  const passes = game.legal_actions.filter(({ type }) => type === "pass");
  return [Object.entries(USES).map(offered), passes.map((pass) => button(pass, () => "Pass"))];
}

export const actionInWords = (action, { people }) =>
  ({
    pass: () => "Pass",
    surrender: () => "Surrender",
    grow: () => ["Lay ", chips(action.cards)],
    cut: () => ["Cut with ", chip(action.card)],
    give: () => ["Give ", chip(action.card), " to ", people.whom(action.to)],
    reshuffle: () => ["Reshuffle ", people.whose(action.pile), " pile"],
  })[action.type]();
