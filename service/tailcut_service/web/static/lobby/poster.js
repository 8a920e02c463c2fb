// A game that this server offers, and the ways to start one.

import { get } from "../api/client.js";
import { createGame, findGame } from "../api/moves.js";
import { card } from "../cards/card.js";
import { rulesets } from "../games/index.js";
import { rulesButton } from "../table/frame.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt } from "../ui/toasts.js";
import { goToTable } from "./create.js";

// Only those who ask for the same meet, so every browser asks for this.
const WITH_STRANGERS = { turn_seconds: 60, bots_after: 60 };

const STRONG_BOT = "bot:search";

export async function offers(signal) {
  return (await get("/rulesets", {}, signal)).items.filter(({ name }) => rulesets.has(name));
}

/** Four seats suit both games. */
export const usualSeats = ({ min_seats, max_seats }) => Math.min(max_seats, Math.max(min_seats, 4));

export function poster(offer) {
  const ruleset = rulesets.get(offer.name);
  const seats = usualSeats(offer);
  const press = (write, table) => ({
    onclick: attempt(() => goToTable(() => write({ ruleset: offer.name, ...table }))),
  });
  const against = (bot) => press(createGame, { seats: ["me", ...Array(seats - 1).fill(bot)] });
  const shown = (code, place) => h("span", { vars: { place } }, card(code));
  return h(
    "section.poster",
    { "aria-label": ruleset.title },
    h(
      "div.showcase",
      { "data-ruleset": offer.name, "aria-hidden": true },
      ruleset.showcase.map(shown),
    ),
    h(
      "div.title-row",
      h("h2", ruleset.title),
      h("span.badge", `${offer.min_seats} to ${offer.max_seats} players`),
      rulesButton(offer.name),
    ),
    h("p", offer.summary),
    h(
      "div.buttons",
      h("button.primary", against("bot"), "Play against bots"),
      offer.bots.includes(STRONG_BOT) && h("button", against(STRONG_BOT), "Play strong bots"),
      h("button", press(findGame, { seats, ...WITH_STRANGERS }), "Find a game"),
      h("a.button", { href: links.setup(offer.name) }, "Set up a table"),
    ),
  );
}
