// Shows the page that the address names.
//
// A page is an async function of `{ id, query, signal, kept, show, refine, readdress }`.
//   show(title, content)  as often as it likes, until `signal` aborts because the reader has gone
//   refine(changes)       runs it again with another query, without clearing the screen
//   readdress(link)       changes only the address
//   kept                  an object that the page gets again when the reader comes Back

import { notFound } from "./api/problems.js";
import { gamePage } from "./live/game-page.js";
import { gamesPage } from "./lobby/games-page.js";
import { lobbyPage } from "./lobby/lobby-page.js";
import { keepSeats } from "./lobby/queue.js";
import { setupPage } from "./lobby/setup-page.js";
import { drawMasthead } from "./masthead.js";
import { linkPage } from "./player/link-page.js";
import { refreshPlayer, registeredHere } from "./player/sign-in.js";
import { factsPage } from "./stats/facts-page.js";
import { handsPage } from "./stats/hands-page.js";
import { playerPage } from "./stats/player-page.js";
import { statsPage } from "./stats/stats-page.js";
import { tournamentsPage } from "./tournament/list-page.js";
import { newTournamentPage } from "./tournament/setup-page.js";
import { tournamentPage } from "./tournament/tournament-page.js";
import { h, render } from "./ui/dom.js";
import { currentEntry, isCurrent, readdress } from "./ui/history.js";
import { links, queryString } from "./ui/links.js";
import { failure } from "./ui/reading.js";
import { changes, me } from "./ui/stored.js";

const ROUTES = [
  [/^\/?$/, lobbyPage],
  [/^\/new\/(\w+)$/, setupPage],
  [/^\/games$/, gamesPage],
  [/^\/games\/([\w-]+)$/, gamePage],
  [/^\/tournaments$/, tournamentsPage],
  [/^\/tournaments\/new$/, newTournamentPage],
  [/^\/tournaments\/([\w-]+)$/, tournamentPage],
  [/^\/link\/([\w-]+)$/, linkPage],
  [/^\/hands$/, handsPage],
  [/^\/stats$/, statsPage],
  [/^\/stats\/(\w+)$/, factsPage],
  [/^\/players\/([\w:-]+)$/, playerPage],
];

const main = document.querySelector("main");
let visit;
let entry;
let token = me.get()?.token;

async function showPage({ scroll } = {}) {
  visit?.abort();
  visit = new AbortController();
  const { signal } = visit;
  const here = entry;
  const [path, search] = location.hash.slice(1).split("?");
  const query = Object.fromEntries(new URLSearchParams(search));
  const [pattern, page] = ROUTES.find(([pattern]) => pattern.test(path)) ?? [/./, noSuchPage];
  const show = (title, ...content) => {
    if (signal.aborted) return;
    document.title = title ? `${title} · Tailcut` : "Tailcut";
    const hadFocus = main.contains(document.activeElement);
    render(main, content);
    main.removeAttribute("aria-busy");
    if (scroll) scrollTo(0, scroll);
    scroll = 0;
    // A card that was played takes the focus with it. Tab should carry on from the prompt.
    if (hadFocus && !main.contains(document.activeElement)) {
      (main.querySelector(".prompt-line") ?? main).focus({ preventScroll: true });
    }
  };
  const refine = (changed) => {
    if (!isCurrent(here)) return;
    readdress(here, `#${path}${queryString({ ...query, ...changed })}`);
    here.kept = {};
    showPage();
  };
  main.setAttribute("aria-busy", "true");
  try {
    await page({
      id: path.match(pattern)?.[1],
      query,
      signal,
      kept: here.kept,
      show,
      refine,
      readdress: (link) => signal.aborted || readdress(here, link),
    });
  } catch (error) {
    if (signal.aborted) return;
    show("", deadEnd(error));
    visit.abort();
  }
}

async function noSuchPage() {
  throw notFound();
}

function deadEnd(error) {
  const missing = error.code === "not_found";
  return h(
    "div.page.narrow.dead-end",
    h("h1", missing ? "Not found" : "That did not work"),
    failure(error, !missing && showPage, h("a.button", { href: links.lobby() }, "Go to the lobby")),
  );
}

function arrive() {
  if (entry) entry.scroll = scrollY;
  entry = currentEntry();
  drawMasthead();
  render(main, h("p.loading", "Loading…"));
  scrollTo(0, 0);
  showPage({ scroll: entry.scroll });
  refreshPlayer();
}

/** A page is drawn for one player, in any tab. A newcomer has no seat yet, so their page still holds. */
function followPlayer() {
  const before = token;
  token = me.get()?.token;
  if (token !== before && !registeredHere(token)) showPage();
}

addEventListener("hashchange", () => {
  main.focus({ preventScroll: true });
  arrive();
});
document.addEventListener("visibilitychange", () => document.hidden || refreshPlayer());
changes.addEventListener("change", drawMasthead);
changes.addEventListener("change", followPlayer);
arrive();
keepSeats();
