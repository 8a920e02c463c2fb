// The games behind a figure.

import { notFound } from "../api/problems.js";
import { SUIT_NAMES } from "../cards/suits.js";
import { rulesets } from "../games/index.js";
import { gameRow } from "../lobby/game-list.js";
import { paged } from "../lobby/paged.js";
import { playerName } from "../table/people.js";
import { empty } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { count, day, spelledOut } from "../ui/words.js";
import { csvLink } from "./csv-link.js";
import { filterBadges } from "./filter-words.js";

// Per route of the statistics, a fact as a row of a list, given the filters.
const SUBJECTS = new Map([
  [
    "snoozer",
    (fact, { holding }) => ({
      ruleset: "snoozer",
      // The round opens at its deal, and a hand that was asked about is seen from its own seat.
      href: links.game(fact.game, { round: fact.round, viewer: holding && fact.bidder }),
      title: [
        h("bdi", playerName(fact.name)),
        ` ${fact.made ? "made" : "missed"} ${fact.bid} in ${SUIT_NAMES[fact.trump]}`,
      ],
      detail: `Took ${count(fact.points_won, "point")} in round ${fact.round}`,
    }),
  ],
  [
    "dragons_tail",
    (fact) => ({
      ruleset: "dragons_tail",
      title: `${fact.dragons_won ? "Dragons" : "Peasants"} won in ${count(fact.turns, "turn")}`,
      detail: `${count(fact.dragons, "Dragon")} among ${fact.seats} · ${count(fact.cuts, "cut")}`,
    }),
  ],
  [
    "results",
    (fact) => ({
      ruleset: fact.ruleset,
      title: [
        h("bdi", playerName(fact.name)),
        fact.won ? " won" : " lost",
        fact.role && ` as a ${spelledOut(fact.role)}`,
      ],
      detail: `${rulesets.get(fact.ruleset)?.title ?? fact.ruleset}, ${count(fact.seats, "seat")}`,
    }),
  ],
]);

export async function factsPage(page) {
  const { id, query, signal, show } = page;
  const describe = SUBJECTS.get(id);
  if (!describe) throw notFound();
  const filters = await filterBadges(query, signal);
  const row = (fact) => {
    const { detail, ...rest } = describe(fact, query);
    return gameRow({
      href: links.game(fact.game),
      ...rest,
      detail: `${detail} · ${day(fact.ended_at)}`,
      verb: "Replay",
    });
  };
  await paged(`/stats/${id}/facts`, page, (facts, more) =>
    show(
      "The games behind a figure",
      h(
        "div.page.narrow",
        h("h1", "The games behind the figure"),
        h("div.filters", filters),
        h(
          "div.panel",
          facts.length
            ? h("ul.game-list", facts.map(row))
            : empty("No finished game matches. Go back and pick another figure."),
          more,
          facts.length > 0 && csvLink(`/stats/${id}/facts`, query),
        ),
      ),
    ),
  );
}
