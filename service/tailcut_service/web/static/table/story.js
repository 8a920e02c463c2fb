// The lines of the API's story, with cards drawn and seats named as the page names them.

import { cardName, chips } from "../cards/suits.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { listed } from "../ui/words.js";

const MOST_LINES = 120;
const MOST_ANNOUNCED = 10;

/** The table shows every step, so it needs no recaps. */
export const steps = (lines) => lines.filter((line) => line.detail !== "recap");

/** Whether a fork has a record from its original, so that nobody at this table made that move. */
export const isInherited = ({ version }, { game, records }) =>
  Boolean(game.forked_from) &&
  version < records.find(({ event }) => event.type === "GameStarted").version;

export function sentence(line, { people, game }, showCards = chips) {
  const phrase = ({ type, text, seat, cards }) => {
    if (type === "cards") return showCards(cards);
    if (type === "seat") return text.replace(seat, seat + 1);
    if (type !== "player") return text;
    // A late guest may since have taken the seat from the bot that is meant.
    const { nickname, name } = game.seats[seat] ?? {};
    const isMeant = seat !== undefined && text.startsWith(nickname ?? name ?? "");
    return isMeant ? people.name(seat) : h("bdi", text);
  };
  return line?.phrases.map(phrase);
}

export function storyPanel(scene) {
  const item = (line) =>
    h("li", { key: line.version, is: { heading: !line.depth } }, sentence(line, scene));
  const lines = h("ol", scene.story.slice(-MOST_LINES).map(item));
  const log = { role: "log", "aria-label": "Moves", "aria-live": "off" };
  return panel("The story so far", h("div.story", { ...log, tabindex: 0 }, lines));
}

/** Reads the lines after version `since` to a screen reader: in words, and never a flood of them. */
export function announcer(scene, since) {
  const spoken = (cards) => listed(cards.map(cardName));
  const news = scene.story.filter(({ version }) => version > since).slice(-MOST_ANNOUNCED);
  const told = (line) =>
    h("p", { key: `${line.version} ${line.text}` }, sentence(line, scene, spoken));
  return h("div.unseen.announcer", { "aria-live": "polite" }, news.map(told));
}
