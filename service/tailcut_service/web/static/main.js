// Shows the page that the address names.
//
// A page is an async function of `{ id, query, signal, show, refine }`. It calls
// `show(title, content)` as often as it likes, until `signal` aborts because the reader has gone
// elsewhere. `refine(changes)` runs it again with another query, without clearing the screen.

import { gamePage } from "./live/game-page.js";
import { gamesPage } from "./lobby/games-page.js";
import { lobbyPage } from "./lobby/lobby-page.js";
import { setupPage } from "./lobby/setup-page.js";
import { drawMasthead } from "./masthead.js";
import { factsPage } from "./stats/facts-page.js";
import { playerPage } from "./stats/player-page.js";
import { statsPage } from "./stats/stats-page.js";
import { h, render } from "./ui/dom.js";
import { links, queryString } from "./ui/links.js";
import { notify } from "./ui/notices.js";
import { changes, me } from "./ui/stored.js";

const ROUTES = [
  [/^\/?$/, lobbyPage],
  [/^\/new\/(\w+)$/, setupPage],
  [/^\/games$/, gamesPage],
  [/^\/games\/([\w-]+)$/, gamePage],
  [/^\/stats$/, statsPage],
  [/^\/stats\/(\w+)$/, factsPage],
  [/^\/players\/([\w:-]+)$/, playerPage],
];

const main = document.querySelector("main");
let visit;

async function showPage() {
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  const player = me.get();
  const [path, search] = location.hash.slice(1).split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  const [pattern, page] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [/./, noSuchPage];
  const show = (title, ...content) => {
    if (signal.aborted) return;
    document.title = title ? `${title} · Tailcut` : "Tailcut";
    const hadFocus = main.contains(document.activeElement);
    render(main, content);
    // A card that was played takes the focus with it. Tab should carry on from the prompt.
    if (hadFocus && !main.contains(document.activeElement)) {
      (main.querySelector(".prompt-line") ?? main).focus({ preventScroll: true });
    }
  };
  const refine = (changed) => {
    history.replaceState(null, "", `#${path}${queryString({ ...query, ...changed })}`);
    showPage();
  };
  try {
    await page({ id: path.match(pattern)?.[1], query, signal, show, refine });
  } catch (error) {
    if (signal.aborted) return;
    if (player && error.code === "unauthenticated") {
      // The refused token has been forgotten, and every page also works for a spectator.
      notify(error.message);
      return showPage();
    }
    if (error.name !== "Problem") console.error(error);
    const missing = error.code === "not_found";
    show("", deadEnd(missing ? "Not found" : "That did not work", error.message, !missing));
    visit.abort();
  }
}

async function noSuchPage({ show }) {
  show("", deadEnd("Not found", "There is no page at this address. Check the link.", false));
}

const deadEnd = (title, advice, mayRetry) =>
  h(
    "div.page.narrow.dead-end",
    h("h1", title),
    h("p", advice),
    h(
      "div.buttons",
      mayRetry && h("button.primary", { onclick: showPage }, "Try again"),
      h("a.button", { href: links.lobby() }, "Go to the lobby"),
    ),
  );

function arrive() {
  drawMasthead();
  render(main, h("p.loading", "Loading…"));
  showPage();
}

addEventListener("hashchange", () => {
  scrollTo(0, 0);
  main.focus({ preventScroll: true });
  arrive();
});
changes.addEventListener("change", drawMasthead);
arrive();
