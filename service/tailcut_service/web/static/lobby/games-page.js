// All listed games, with filters.

import { rulesets } from "../games/index.js";
import { filterBadges } from "../stats/filter-words.js";
import { select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { me } from "../ui/stored.js";
import { gameList } from "./game-list.js";
import { paged } from "./paged.js";

const STATUSES = [
  ["", "Any state"],
  ["waiting", "Waiting"],
  ["playing", "In play"],
  ["finished", "Finished"],
  ["cancelled", "Called off or aborted"],
];

export async function gamesPage(page) {
  const { query, signal, show } = page;
  const titles = [["", "Both games"], ...[...rulesets].map(([name, { title }]) => [name, title])];
  const players = new Map([
    [query.player, "One player’s"],
    ["", "Everyone’s"],
    [me.get()?.id, "Mine"],
  ]);
  players.delete(undefined);
  const filter = (name, label, choices) =>
    select(choices, query[name] ?? "", (value) => page.refine({ [name]: value }), {
      "aria-label": label,
    });
  const others = Object.entries(query).filter(([it]) => !["ruleset", "status", "player"].includes(it));
  const badges = await filterBadges(Object.fromEntries(others), signal);
  const narrowed =
    badges.length > 0 &&
    h("div.filters", badges, h("a.more", { href: links.games() }, "Show all games"));
  await paged("/games", page, (games, more) =>
    show(
      "Games",
      h(
        "div.page",
        h(
          "div.title-row",
          h("h1", "Games"),
          h(
            "div.filters",
            filter("ruleset", "Game", titles),
            filter("status", "State", STATUSES),
            players.size > 1 && filter("player", "Player", [...players]),
          ),
        ),
        narrowed,
        h(
          "div.panel",
          gameList(games, "No game matches. Loosen a filter, or start one in the lobby."),
          more,
        ),
      ),
    ),
  );
}
