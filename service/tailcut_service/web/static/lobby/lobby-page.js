// The front page: start a game, or go to one that is on.

import { get, getAll } from "../api/client.js";
import { decline } from "../api/moves.js";
import { isKnown } from "../games/index.js";
import { lessonButtons } from "../learn/offer.js";
import { declineButton } from "../live/waiting-room.js";
import { refreshPlayer } from "../player/sign-in.js";
import { isInvited } from "../table/people.js";
import { hostButton, tournamentList } from "../tournament/list-page.js";
import { isOver } from "../tournament/wording.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { guard } from "../ui/guard.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { sleep } from "../ui/time.js";
import { attempt } from "../ui/toasts.js";
import { gameList } from "./game-list.js";
import { calledOff, decliners, dismiss, dismissDeclines, hearNews } from "./news.js";
import { offers, poster } from "./poster.js";

const REST_MS = { player: 500, spectator: 5000 };
const ROWS = 5;

export async function lobbyPage({ signal, kept, show }) {
  const offered = await offers(signal);
  let lists;

  async function refresh() {
    const before = lists;
    lists = await fetchLists(signal);
    // These lists are at the top, so a change moves everything beneath them.
    if (before && height(before) !== height(lists)) guard();
    draw();
  }

  function folded(title, games, aside) {
    const unfold = () => {
      kept[title] = true;
      draw();
    };
    const more = !kept[title] && games.length > ROWS;
    return (
      games.length > 0 &&
      panel(
        title,
        gameList(more ? games.slice(0, ROWS) : games, null, aside),
        more && h("button.more", { onclick: unfold }, `Show all ${games.length}`),
      )
    );
  }

  function draw() {
    const { due, mine, gone, declined } = lists;
    const declining = (game) => isInvited(game) && declineButton(() => decline(game).then(refresh));
    const dismissing = (forget) => (game) => {
      const onclick = attempt(() => {
        forget(game);
        return refresh();
      });
      return h("button.quiet", { onclick }, "Dismiss");
    };
    show(
      due.length ? `(${due.length}) Waiting for you` : "",
      h(
        "div.page",
        welcome(offered),
        due.length > 0 && h("div.due", folded("Waiting for you", due, declining)),
        folded("Invitation declined", declined, dismissing(dismissDeclines)),
        folded("Called off", gone, dismissing(dismiss)),
        h("div.columns", offered.map(poster)),
        folded("Your tables", mine),
        tournamentsPanel(lists.tournaments),
        everybodys(lists),
      ),
    );
  }

  await refresh();
  for (;;) {
    const listening = me.get() && !document.hidden;
    await sleep(listening ? REST_MS.player : REST_MS.spectator, signal);
    if (document.hidden) continue;
    if (listening) await hearNews(signal);
    await Promise.all([refresh(), refreshPlayer()]);
  }
}

const height = ({ due, declined, gone }) =>
  [due, declined, gone].map(({ length }) => Math.min(length, ROWS)).join();

async function fetchLists(signal) {
  const latest = async (filters) =>
    (await get("/games", { limit: ROWS, ...filters }, signal)).items;
  const [open, playing, ended, turns, own, gone, entered] = await Promise.all([
    latest({ joinable: true }),
    latest({ status: "playing" }),
    latest({ status: "finished" }),
    me.get() ? getAll("/me/turns", {}, signal) : [],
    me.get() ? getAll("/games", { mine: true }, signal) : [],
    calledOff(signal),
    me.get() ? get("/tournaments", { mine: true, limit: ROWS }, signal) : { items: [] },
  ]);
  const due = [...turns, ...own.filter(isInvited)].filter(isKnown);
  const without = (shown, games) => games.filter((game) => !shown.some(({ id }) => id === game.id));
  const declined = without(due, own).filter((game) => isKnown(game) && decliners(game).length);
  const rest = (games) => without([...due, ...declined], games);
  const [mine, tournaments] = [rest(own).filter(isKnown), entered.items.filter((it) => !isOver(it))];
  return { due, declined, gone, playing, ended, mine, tournaments, open: rest(open) };
}

const tournamentsPanel = (own) =>
  panel(
    "Tournaments",
    tournamentList(own, "Run a league night, with pairings and standings done for you."),
    h("div.buttons.apart", h("a.more", { href: links.tournaments() }, "All tournaments"), hostButton()),
  );

const welcome = (offered) =>
  h(
    "div.welcome",
    h("h1", "Pull up a chair."),
    h(
      "p.lead",
      "Two card games to play with friends or bots, and every deal can be checked afterwards.",
    ),
    lessonButtons(offered),
  );

function everybodys({ open, playing, ended }) {
  const some = (title, games, status, advice) =>
    panel(
      title,
      gameList(games, advice),
      games.length >= ROWS && h("a.more", { href: links.games({ status }) }, "See all"),
    );
  return h(
    "div.columns",
    h(
      "div.stack",
      some("Open tables", open, "waiting", "Nobody is waiting. Set up a table and share its link."),
      some("In play", playing, "playing", "No game is on. Start one, and others can watch."),
    ),
    h(
      "div.stack",
      some("Just finished", ended, "finished", "Games appear here when they end, ready to replay."),
    ),
  );
}
