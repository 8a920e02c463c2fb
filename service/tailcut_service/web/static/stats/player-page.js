// A player's record.

import { get, getAll } from "../api/client.js";
import { isKnown, rulesets } from "../games/index.js";
import { gameList } from "../lobby/game-list.js";
import { playerName } from "../table/people.js";
import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { decimal, percent } from "../ui/words.js";
import { lineChart } from "./line-chart.js";
import { rateChart } from "./rate-chart.js";

const RIVALS = 10;
const RECENT_GAMES = 8;

export const playerLink = (player, name) =>
  h("a.player", { href: links.player(player) }, h("bdi", playerName(name)));

export async function playerPage({ id, signal, show }) {
  const [stats, rivals, games] = await Promise.all([
    get(`/players/${id}/stats`, {}, signal),
    getAll("/stats/results", { opponent: id, group_by: "player" }, signal),
    get("/games", { player: id, limit: RECENT_GAMES }, signal),
  ]);
  const name = playerName(stats.name);
  const closest = rivals.filter(({ player }) => player !== id).sort((a, b) => b.games - a.games);
  const headToHead = rateChart(closest.slice(0, RIVALS), {
    headings: ["Opponent", "They won", "Seats"],
    rate: "win_rate",
    size: "games",
    label: (rival) => playerLink(rival.player, rival.name),
    link: ({ player }) => links.facts("results", { player, opponent: id }),
  });
  show(
    name,
    h(
      "div.page",
      h("div", h("h1", h("bdi", name)), h("p.aside", `Id: ${id}`)),
      h(
        "div.columns",
        stats.rulesets.filter(isKnown).map((it) => record(id, it)),
      ),
      h(
        "div.columns",
        h("div.stack", panel("Head to head", headToHead)),
        panel(
          "Latest games",
          gameList(games.items, "No games yet. They appear here from the first seat taken."),
          games.next !== null && h("a.more", { href: links.games({ player: id }) }, "See all"),
        ),
      ),
    ),
  );
}

function record(player, tally) {
  const { ruleset, history } = tally;
  const figure = (title, value, note) =>
    h("div", h("dt", title), h("dd", h("b", value), h("small", note)));
  const interval = `${percent(tally.win_rate_low)} to ${percent(tally.win_rate_high)}`;
  const games = h("a", { href: links.facts("results", { ruleset, player }) }, tally.games);
  const line = { label: "Rating", values: history.map(({ rating }) => rating) };
  return panel(
    rulesets.get(ruleset).title,
    h(
      "dl.tally",
      figure("Rating", decimal(tally.rating), tally.provisional && "provisional"),
      figure("Won", percent(tally.win_rate), interval),
      figure("Games", games, `${tally.wins} won`),
    ),
    history.length > 0 &&
      lineChart({ title: "Rating", step: "Game", lines: [line], first: history[0].games }),
  );
}
