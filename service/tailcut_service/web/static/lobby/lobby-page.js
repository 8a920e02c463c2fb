// The front page: start a game, or go to one that is on.

import { get } from "../api/client.js";
import { card } from "../cards/card.js";
import { rulesets } from "../games/index.js";
import { rulesButton } from "../table/frame.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt } from "../ui/notices.js";
import { me } from "../ui/stored.js";
import { sleep } from "../ui/time.js";
import { invitations, setTable } from "./create.js";
import { gameList } from "./game-list.js";

const REFRESH_MS = 4000;
const ROWS = 5;

export async function lobbyPage({ signal, show }) {
  const offered = (await get("/rulesets", {}, signal)).items.filter(({ name }) =>
    rulesets.has(name),
  );
  let lists = await fetchLists(signal);
  for (;;) {
    const { due } = lists;
    show(due.length ? `(${due.length}) Waiting for you` : "", lobby(offered, lists));
    await sleep(REFRESH_MS, signal);
    // A refresh that fails leaves the last lists up; the next one may do better.
    if (!document.hidden) lists = await fetchLists(signal).catch(() => lists);
  }
}

async function fetchLists(signal) {
  const player = me.get()?.id;
  const games = async (filters) => (await get("/games", { limit: 50, ...filters }, signal)).items;
  const [open, playing, ended, turns, invited, own] = await Promise.all([
    games({ status: "waiting" }),
    games({ status: "playing", limit: ROWS }),
    games({ status: "finished", limit: ROWS }),
    player ? get("/me/turns", {}, signal) : { items: [] },
    player ? invitations(player, signal) : [],
    player ? games({ player }) : [],
  ]);
  const due = [...turns.items, ...invited];
  const mine = own.filter((game) => !game.outcome && !due.some(({ id }) => id === game.id));
  const hasRoom = (game) => game.seats.some((seat) => !seat.player && !seat.reserved_for);
  return { due, mine, playing, ended, open: open.filter(hasRoom).slice(0, ROWS) };
}

function lobby(offered, { due, mine, open, playing, ended }) {
  const some = (title, games, status, advice) =>
    panel(
      title,
      gameList(games, advice),
      games.length >= ROWS && h("a.more", { href: links.games({ status }) }, "See all"),
    );
  return h(
    "div.page",
    h(
      "div.welcome",
      h("h1", "Pull up a chair."),
      h(
        "p.lead",
        "Two card games to play with friends or bots, and every deal can be checked afterwards.",
      ),
    ),
    due.length > 0 && h("div.due", panel("Waiting for you", gameList(due))),
    h("div.columns", offered.map(poster)),
    mine.length > 0 && panel("Your tables", gameList(mine)),
    h(
      "div.columns",
      h(
        "div.stack",
        some(
          "Open tables",
          open,
          "waiting",
          "Nobody is waiting. Set up a table and share its link.",
        ),
        some("In play", playing, "playing", "No game is on. Start one, and others can watch."),
      ),
      h(
        "div.stack",
        some(
          "Just finished",
          ended,
          "finished",
          "Games appear here when they end, ready to replay.",
        ),
      ),
    ),
    h(
      "footer",
      "This page uses only the public API. ",
      h("a", { href: "/docs" }, "Write your own client or bot"),
      ".",
    ),
  );
}

/** Four seats suit both games. */
export const usualSeats = ({ min_seats, max_seats }) => Math.min(max_seats, Math.max(min_seats, 4));

function poster(offer) {
  const ruleset = rulesets.get(offer.name);
  const seats = ["me", ...Array(usualSeats(offer) - 1).fill("bot")];
  const onclick = attempt(() => setTable({ ruleset: offer.name, seats }));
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
    ),
    h("p", offer.summary),
    h(
      "div.buttons",
      h("button.primary", { onclick }, "Play against bots"),
      h("a.button", { href: links.setup(offer.name) }, "Set up a table"),
      rulesButton(ruleset),
    ),
  );
}
