// A tournament's own address: its entrants, tables and standings, kept up to date.

import { get, getAll, post } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { invitation } from "../live/waiting-room.js";
import { playerName } from "../table/people.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { absolute, go, links } from "../ui/links.js";
import { qrCode } from "../ui/qr-code.js";
import { me } from "../ui/stored.js";
import { every, sleep } from "../ui/time.js";
import { count, duration } from "../ui/words.js";
import { entrantsPanel, ownGame, ownPlace } from "./entrants.js";
import { hostPanel } from "./host.js";
import { roundPanel } from "./rounds.js";
import { standingsPanel } from "./standings.js";
import { hosts, isOver, isUnfinished, namesOf, progress, restMs, titleOf } from "./wording.js";

const PAGE_SHOWN_MS = 10_000;

/** The tables to which this tab has taken its player, who may then come back and stay. */
const ledTo = new Set();

export async function tournamentPage({ id, query, signal, show }) {
  const path = `/tournaments/${id}`;
  const isBig = query.screen === "big";
  let tournament;
  let standings;
  let qr;

  async function take(latest) {
    const lines = latest.round ? await getAll(`${path}/standings`, {}, signal) : [];
    if (latest.version < tournament?.version) return;
    [tournament, standings] = [latest, lines];
    draw();
    const game = !isBig && !document.querySelector("dialog[open]") && ownGame(tournament);
    if (game?.absent?.includes(me.get().id) && !ledTo.has(game.id) && !signal.aborted) {
      ledTo.add(game.id);
      go(links.game(game.id));
    }
  }

  function draw() {
    const act = async (verb, body) => take(await post(`${path}/${verb}`, body));
    const scene = { tournament, standings, qr, act, isBig, names: namesOf(tournament) };
    scene.isHost = hosts(tournament) && !isBig;
    show(titleOf(tournament), (isBig ? bigScreen : ordinary)(scene));
  }

  await take(await get(path, {}, signal));
  if (isBig) every(PAGE_SHOWN_MS, signal, turnPage);
  for (;;) {
    if (!qr && !isOver(tournament) && (isBig || hosts(tournament))) {
      const prefix = absolute(links.tournament(""));
      qr = qrCode((await get(`${path}/qr`, { prefix }, signal)).qr);
      draw();
    }
    await sleep(restMs(tournament), signal);
    await take(await get(path, {}, signal));
  }
}

/** The latest round, and any earlier one in which a game is being replayed. */
const currentRounds = (tournament) =>
  tournament.rounds.filter(
    ({ number, games }) =>
      !isOver(tournament) && (number === tournament.round || games.some(isUnfinished)),
  );

/** Nobody is at a big screen to scroll it. */
function turnPage() {
  const isAtEnd = scrollY + innerHeight >= document.documentElement.scrollHeight - 1;
  scrollTo(0, isAtEnd ? 0 : scrollY + 0.8 * innerHeight);
}

function ordinary(scene) {
  const { tournament } = scene;
  const current = currentRounds(tournament);
  const past = tournament.rounds.filter((it) => !current.includes(it)).reverse();
  const big = links.tournament(tournament.id, { screen: "big" });
  return h(
    "div.page.tournament",
    heading(tournament, h("a.button.enlarge", { href: big }, "Big screen")),
    terms(tournament),
    scene.isHost && hostPanel(scene),
    ownPlace(scene),
    current.map((it) => roundPanel(scene, it)),
    tournament.round > 0 && standingsPanel(scene),
    h("div.columns", entrantsPanel(scene), !isOver(tournament) && sharing(scene)),
    past.map((it) => roundPanel(scene, it)),
  );
}

function bigScreen(scene) {
  const { tournament } = scene;
  const tables = currentRounds(tournament).map((it) => roundPanel(scene, it));
  return h(
    "div.page.tournament.big-screen",
    heading(tournament, h("a", { href: links.tournament(tournament.id) }, "Leave the big screen")),
    h(
      "div.columns",
      tournament.round ? standingsPanel(scene) : entrantsPanel(scene),
      !isOver(tournament) && (tournament.round ? h("div.stack", tables) : sharing(scene)),
    ),
  );
}

const heading = (tournament, link) =>
  h(
    "div.title-row",
    h("div", h("h1", h("bdi", titleOf(tournament))), h("p.lead", progress(tournament))),
    link,
  );

function terms(tournament) {
  const { starts_at, status } = tournament;
  const time = { dateStyle: "medium", timeStyle: "short" };
  const said = [
    rulesets.get(tournament.ruleset)?.title ?? tournament.ruleset,
    ["Hosted by ", h("bdi", playerName(tournament.host_name))],
    count(tournament.total_rounds, "round"),
    tournament.options.teams && `Partners ${tournament.partners === "fixed" ? "fixed" : "rotate"}`,
    `${duration(tournament.turn_seconds)} a turn`,
    tournament.visibility === "unlisted" && "Unlisted",
    status === "open" && starts_at && `Starts ${new Date(starts_at).toLocaleString("en", time)}`,
  ];
  return h(
    "div.terms",
    h(
      "ul.filters",
      said.map((term) => term && h("li.badge", term)),
    ),
  );
}

function sharing({ tournament, qr, isBig }) {
  const link = absolute(links.tournament(tournament.id));
  const title = tournament.status === "open" ? "Invite players" : "Share it";
  return panel(isBig ? "Scan to enter" : title, qr, isBig ? h("p.address", link) : invitation(link));
}
