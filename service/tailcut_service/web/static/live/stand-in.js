// What to tell a player for whom a bot has moved, or is moving.

import { serverNow } from "../api/client.js";
import { join } from "../api/moves.js";
import { isInvited } from "../table/people.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";
import { hence } from "../ui/words.js";

export function standIn(scene, send) {
  const { game, story } = scene;
  const banner = (key, words, verb) =>
    h(
      "div.banner",
      { key, role: "status" },
      h("p", words),
      verb && h("button.primary", { onclick: attempt(() => send(join)) }, verb),
    );
  const held = game.held_until && ` The bots play on ${hence(game.held_until, serverNow())}.`;
  if (isInvited(game)) {
    return banner("late", ["A bot is playing in the seat kept for you.", held], "Take my seat");
  }
  const seat = game.seats[game.you];
  if (!seat) return null;
  if (seat.left) return banner("left", "You left. A bot plays your cards.");
  if (seat.control === "bot") {
    return banner("away", ["You were away, so a bot has your seat.", held], "Take my seat back");
  }
  const last = story.findLast((line) => line.mover === game.you);
  const since = scene.records.slice(last?.version);
  const returned = since.some(
    ({ event }) => event.type === "PlayerReturned" && event.seat === game.you,
  );
  if (!last?.by_bot || returned) return null;
  return banner(
    "missed",
    "You missed a turn, so a bot moved for you. Miss the next, and it takes your seat.",
  );
}
