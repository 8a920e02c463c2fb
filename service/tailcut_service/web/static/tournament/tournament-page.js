// A tournament's own address: its entrants, tables and standings, kept up to date.

import { get, getAll, post } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { invitation } from "../live/waiting-room.js";
import { playerName } from "../table/people.js";
import { markConnected } from "../ui/connection.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { absolute, go, links } from "../ui/links.js";
import { qrCode } from "../ui/qr-code.js";
import { sleep } from "../ui/time.js";
import { count, duration } from "../ui/words.js";
import { entrantsPanel, ownGame, ownPlace } from "./entrants.js";
import { hostPanel } from "./host.js";
import { roundPanel } from "./rounds.js";
import { standingsPanel } from "./standings.js";
import { hosts, isOver, namesOf, progress, titleOf } from "./wording.js";

// A large tournament has more readers, and more for each to read.
const restMs = (tournament) => (isOver(tournament) ? 10_000 : 1500) + 20 * tournament.entrant_count;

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
    if (game && game.status === "waiting" && !ledTo.has(game.id) && !signal.aborted) {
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
  signal.addEventListener("abort", () => markConnected(signal, true));
  for (;;) {
    try {
      if (!qr && !isOver(tournament) && (isBig || hosts(tournament))) {
        const prefix = absolute(links.tournament(""));
        qr = qrCode((await get(`${path}/qr`, { prefix }, signal)).qr);
        draw();
      }
      await sleep(restMs(tournament), signal);
      await take(await get(path, {}, signal));
      markConnected(signal, true);
    } catch (problem) {
      if (!problem.passing) throw problem;
      markConnected(signal, false);
      await sleep(restMs(tournament), signal);
    }
  }
}

function ordinary(scene) {
  const { tournament } = scene;
  const [latest, ...earlier] = tournament.rounds.toReversed();
  const big = links.tournament(tournament.id, { screen: "big" });
  return h(
    "div.page.tournament",
    heading(tournament, h("a.button", { href: big }, "Big screen")),
    terms(tournament),
    ownPlace(scene),
    scene.isHost && hostPanel(scene),
    latest && !isOver(tournament) && roundPanel(scene, latest),
    latest && standingsPanel(scene),
    h("div.columns", entrantsPanel(scene), !isOver(tournament) && sharing(scene)),
    (isOver(tournament) && latest ? [latest, ...earlier] : earlier).map((it) =>
      roundPanel(scene, it),
    ),
  );
}

function bigScreen(scene) {
  const { tournament } = scene;
  const latest = tournament.rounds.at(-1);
  return h(
    "div.page.tournament.big-screen",
    heading(tournament, h("a", { href: links.tournament(tournament.id) }, "Leave the big screen")),
    h(
      "div.columns",
      latest ? standingsPanel(scene) : entrantsPanel(scene),
      !isOver(tournament) && (latest ? roundPanel(scene, latest) : sharing(scene)),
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
