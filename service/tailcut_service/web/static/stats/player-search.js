// Finding a player by the start of a name.

import { get } from "../api/client.js";
import { empty, panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { playerLink } from "./player-page.js";

const MOST = 20;

export async function playerSearch({ query: { name }, signal, refine }) {
  const onsubmit = (event) => {
    event.preventDefault();
    refine({ name: event.target.player.value.trim() });
  };
  const found =
    name &&
    (await get("/players", { prefix: name, limit: MOST }, signal).then(
      ({ items }) => items,
      (problem) => (problem.code === "invalid_request" ? [] : Promise.reject(problem)),
    ));
  const item = (player) => h("li", playerLink(player.id, player.name));
  return panel(
    "Find a player",
    h(
      "form.inline",
      { onsubmit, role: "search" },
      h("input", {
        name: "player",
        value: name ?? "",
        dir: "auto",
        "aria-label": "Start of a name",
      }),
      h("button", "Search"),
    ),
    found && (found.length ? h("ul.filters", found.map(item)) : empty("Nobody’s name begins so.")),
  );
}
