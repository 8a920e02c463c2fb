// A tournament's standings.

import { csvLink } from "../stats/csv-link.js";
import { dataTable, panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { me } from "../ui/stored.js";
import { signed } from "../ui/words.js";

export function standingsPanel({ tournament, standings, names, isBig }) {
  const ifAny = (title, name, say = String) =>
    standings.some((line) => line[name]) && [title, (line) => say(line[name])];
  const columns = [
    ["Score", ({ score }) => h("strong", score)],
    ["Games", ({ games }) => games],
    ["Wins", ({ wins }) => wins],
    ifAny("Byes", "byes"),
    ifAny("Absent", "absences"),
    ifAny("Points", "point_difference", signed),
    !isBig && ["Opponents", ({ opponents_score }) => opponents_score],
  ].filter(Boolean);
  const row = (line) => [
    h(
      "span.placing",
      { is: { own: !isBig && line.player === me.get()?.id } },
      h("span", line.rank),
      names.name(line.player),
      line.status !== "entered" && h("small", line.status),
    ),
    ...columns.map(([, cell]) => cell(line)),
  ];
  return panel(
    tournament.status === "ended" ? "Final standings" : "Standings",
    h(
      "div.standings",
      { tabindex: 0 },
      dataTable(["Player", ...columns.map(([title]) => title)], standings.map(row)),
    ),
    !isBig && [
      h(
        "p.aside",
        "A win scores 1 and a bye ½. Ties go by games and byes, then by points for less points against, then by opponents’ scores. A game counts only for those who made 80% of their own moves.",
      ),
      csvLink(`/tournaments/${tournament.id}/standings`),
    ],
  );
}
