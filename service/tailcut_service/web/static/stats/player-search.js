// Finding a player by the start of a name.

import { get } from "../api/client.js";
import { empty, panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { playerLink } from "./player-page.js";

const MOST = 20;

/** What cannot be a name is the start of nobody's. */
export const playersNamed = (prefix, signal) =>
  get("/players", { prefix, limit: MOST }, signal).then(
    ({ items }) => items,
    (problem) => (problem.code === "invalid_request" ? [] : Promise.reject(problem)),
  );

/** Calls `search` with the text that was typed. `props` are those of its field. */
export function searchForm(search, props) {
  const onsubmit = (event) => {
    event.preventDefault();
    search(event.target.player.value.trim());
  };
  const label = "Start of a name";
  return h(
    "form.inline",
    { onsubmit, role: "search" },
    h("input", { name: "player", dir: "auto", placeholder: label, "aria-label": label, ...props }),
    h("button", "Search"),
  );
}

export async function playerSearch({ query: { name }, signal, refine }) {
  const found = name && (await playersNamed(name, signal));
  const item = (player) => h("li", playerLink(player.id, player.name));
  return panel(
    "Find a player",
    searchForm((typed) => refine({ name: typed }), { value: name ?? "" }),
    found && (found.length ? h("ul.filters", found.map(item)) : empty("Nobody’s name begins so.")),
  );
}
