// The leaderboards, and how the two games tend to go.

import { get, getAll, serverNow } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { dataTable, empty, panel, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { decimal, percent } from "../ui/words.js";
import { csvLink } from "./csv-link.js";
import { playerLink } from "./player-page.js";
import { playerSearch } from "./player-search.js";
import { rateChart } from "./rate-chart.js";

const LEADERS = { few: 10, all: 1000 };
const RANKED = [
  ["", "Established ratings"],
  ["true", "Provisional ratings too"],
];
const PERIODS = [
  ["", "All time"],
  ["30", "Last 30 days"],
  ["7", "Last 7 days"],
];
const COMPANY = [
  ["", "With or without bots"],
  ["false", "People only"],
];

const OPTIONS = [
  ["", "Any options"],
  ["true", "Standard options"],
];

const DRAGON_WINS = { subject: "dragons_tail", rate: "dragon_win_rate", size: "games" };
const FIGURES = [
  {
    title: "Snoozer: bids made",
    subject: "snoozer",
    groups: ["bid"],
    headings: ["Bid", "Made", "Rounds"],
    rate: "made_rate",
    size: "rounds",
    label: (item) => item.bid,
  },
  {
    ...DRAGON_WINS,
    title: "Dragon wins by table size",
    groups: ["seats"],
    headings: ["Seats", "Won", "Games"],
    label: (item) => item.seats,
  },
  {
    ...DRAGON_WINS,
    title: "Dragon wins by number of Dragons",
    groups: ["seats", "dragons"],
    headings: ["Dragons", "Won", "Games"],
    label: (item) => `${item.dragons} of ${item.seats}`,
  },
];

export async function statsPage(page) {
  const { query, signal, show, refine } = page;
  const days = PERIODS.some(([value]) => value === query.days) ? query.days : "";
  const since = days && new Date(serverNow() - days * 86_400_000).toISOString().slice(0, 10);
  const filters = { since, bots: query.bots, standard: query.standard };
  const [boards, [bids, ...dragons], search] = await Promise.all([
    Promise.all([...rulesets.keys()].map((ruleset) => leaderboard(ruleset, page))),
    Promise.all(FIGURES.map((figure) => chart(figure, filters, signal))),
    playerSearch(page),
  ]);
  show(
    "Statistics",
    h(
      "div.page",
      h(
        "div.title-row",
        h("h1", "Statistics"),
        h(
          "div.filters",
          select(RANKED, query.provisional ?? "", (provisional) => refine({ provisional }), {
            "aria-label": "Leaderboards",
          }),
          h("a.button", { href: links.hands() }, "Explore Snoozer hands"),
        ),
      ),
      h("div.columns", boards),
      h(
        "p.aside",
        "A rating is a cautious estimate of skill that starts at 0. Only rated games move it, and a table says whether it is. A provisional one, marked ?, rests on few games. Practice and unlisted games count for nothing here.",
      ),
      search,
      h(
        "div.title-row",
        h("h2", "How the games go"),
        h(
          "div.filters",
          select(PERIODS, days, (chosen) => refine({ days: chosen }), { "aria-label": "Period" }),
          select(COMPANY, query.bots ?? "", (bots) => refine({ bots }), {
            "aria-label": "Players",
          }),
          select(OPTIONS, query.standard ?? "", (standard) => refine({ standard }), {
            "aria-label": "Options",
          }),
        ),
      ),
      h(
        "p.aside",
        "A dot is the measured rate, and its band the 95% interval. Each count leads to its games.",
      ),
      h("div.columns", h("div.stack", bids), h("div.stack", dragons)),
    ),
  );
}

async function leaderboard(ruleset, { query, signal, refine }) {
  const whole = query.board === ruleset;
  const limit = whole ? LEADERS.all : LEADERS.few;
  const filters = { ruleset, provisional: query.provisional === "true" };
  const { items, next } = await get("/leaderboard", { ...filters, limit }, signal);
  const onclick = () => refine({ board: ruleset });
  const row = ({ rank, player, name, rating, provisional, games, win_rate }) => [
    h("span.ranked", h("small", rank), playerLink(player, name)),
    [h("b", decimal(rating)), provisional && h("abbr", { title: "Provisional" }, "?")],
    percent(win_rate),
    h("a", { href: links.facts("results", { ruleset, player }) }, games),
  ];
  return panel(
    `${rulesets.get(ruleset).title} leaderboard`,
    items.length
      ? dataTable(["Player", "Rating", "Won", "Games"], items.map(row))
      : empty(
          filters.provisional
            ? "Nobody is ranked yet. Finish a rated game to be the first."
            : "Nobody has an established rating yet.",
        ),
    !whole && next !== null && h("button.more", { onclick }, "Show more"),
    items.length > 0 && csvLink("/leaderboard", filters),
  );
}

async function chart(figure, filters, signal) {
  const { title, subject, groups } = figure;
  const query = { ...filters, group_by: groups.join() };
  const items = await getAll(`/stats/${subject}`, query, signal);
  const grouped = (item) => Object.fromEntries(groups.map((name) => [name, item[name]]));
  const link = (item) => links.facts(subject, { ...filters, ...grouped(item) });
  return panel(
    title,
    rateChart(items, { ...figure, link }),
    items.length > 0 && csvLink(`/stats/${subject}`, query),
  );
}
