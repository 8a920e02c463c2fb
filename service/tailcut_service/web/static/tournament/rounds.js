// A round's tables: who has come, and how each game went.

import { panel } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { listed, number } from "../ui/words.js";
import { gameTools, replaceButton } from "./host.js";

const STATES = {
  waiting: "Checking in",
  playing: "In play",
  finished: "Finished",
  cancelled: "Called off",
  void: "Void",
};

export const roundPanel = (scene, { number: round, games, byes }) =>
  panel(
    `Round ${round}`,
    h(
      "ul.fixtures",
      games.map((game) => fixture(scene, game)),
    ),
    byes.length > 0 && h("p.aside", "Sitting out: ", listed(byes.map(scene.names.name)), "."),
  );

function fixture(scene, game) {
  const seats = [...game.players.keys()];
  // Partners sit opposite each other, and are listed together.
  const order = scene.tournament.options.teams ? seats.sort((a, b) => (a % 2) - (b % 2)) : seats;
  return h(
    "li",
    { key: game.id, is: { struck: game.status === "void" } },
    h(
      "div.title-row",
      h("a", { href: links.game(game.id) }, `Table ${game.table}`),
      h("span.badge", STATES[game.status] ?? game.status, game.replayed && ", replayed"),
    ),
    h(
      "ul",
      { is: { teams: scene.tournament.options.teams } },
      order.map((seat) => seatLine(scene, game, seat)),
    ),
    game.void_reason && h("p.aside", h("bdi", game.void_reason)),
    scene.isHost && h("div.buttons", gameTools(scene, game)),
  );
}

function seatLine(scene, game, seat) {
  const player = game.players[seat];
  const result = game.results[seat];
  const isAbsent = game.absent.includes(player);
  const hasPoints = game.results.some(({ points }) => points);
  const won = result?.won && result.present;
  let remark = result && [won && "Won ", hasPoints && number(result.points)];
  if (game.status === "waiting" && player) remark = "Here";
  if (isAbsent) remark = result ? "Absent" : "Not here";
  return h(
    "li",
    { is: { won, absent: isAbsent } },
    scene.names.name(player),
    h("small", remark),
    scene.isHost && isAbsent && !result && replaceButton(scene, player),
  );
}
