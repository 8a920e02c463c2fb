// What to tell a player for whom a bot has moved, or is moving.

import { serverNow } from "../api/client.js";
import { hasLeft, isInvited } from "../table/people.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { attempt } from "../ui/toasts.js";
import { hence } from "../ui/words.js";

/** `takeSeat` is left out once the game has ended, though the table may still be showing its moves. */
export function standIn(scene, takeSeat) {
  const { game, story } = scene;
  const banner = (key, words, control) =>
    h("div.banner", { key, role: "status" }, h("p", words), control);
  if (hasLeft(game)) {
    const words = game.outcome
      ? "You left, and a bot played your cards to the end."
      : "You left. A bot plays your cards.";
    return banner("left", [words, " ", h("a", { href: links.lobby() }, "Go to the lobby")]);
  }
  if (game.outcome) return null;
  const held = game.held_until && ` The bots play on ${hence(game.held_until, serverNow())}.`;
  const offer = (key, words, verb) =>
    takeSeat
      ? banner(key, [words, held], h("button.primary", { onclick: attempt(takeSeat) }, verb))
      : banner(key, [words, " The game has ended since."]);
  if (isInvited(game)) {
    return offer("late", "A bot is playing in the seat kept for you.", "Take my seat");
  }
  const seat = game.seats[game.you];
  if (!seat) return null;
  if (seat.control === "bot") {
    return offer("away", "You were away, so a bot has your seat.", "Take my seat back");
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
