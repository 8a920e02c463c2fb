// A place at the table: who sits there, and what they hold.

import { card } from "../cards/card.js";
import { HIDDEN, chips } from "../cards/suits.js";
import { h } from "../ui/dom.js";
import { count } from "../ui/words.js";
import { avatar, isBot } from "./people.js";

const WIDEST_FAN = 6;

/** Every seat, clockwise from the one that is drawn nearest the viewer. */
export function clockwise(game) {
  return game.seats.map((_, step) => ((game.you ?? 0) + step) % game.seats.length);
}

export const tag = (kind, ...content) => h(`span.tag.${kind}`, content);

/** `held` is the seat's hand, left out where it is drawn at full size. */
export function seatPlate({ game, people, clock }, seat, { tags, held, out }) {
  const occupant = game.seats[seat];
  const awaited = game.turn.includes(seat);
  const winner = game.outcome?.winners.includes(seat);
  const standIn = occupant.control === "bot" && !isBot(occupant.player);
  const title = people.names[seat];
  const timed = clock && awaited && occupant.control === "player";
  return h(
    "div.seat",
    { key: seat, is: { awaited, out }, role: "group", "aria-label": title, title },
    avatar(occupant),
    h("span.seat-name", people.name(seat), awaited && h("span.unseen", ", to move")),
    h(
      "span.tags",
      tags,
      standIn && tag("plain", occupant.left ? "Left" : "Away"),
      winner && tag("gold", "Winner"),
    ),
    timed && clock,
    held && h("span.holdings", holding(held)),
  );
}

function holding(cards) {
  if (!cards.length) return null;
  if (!cards.includes(HIDDEN)) return chips(cards);
  return h(
    "span.fan",
    { role: "img", "aria-label": count(cards.length, "card") },
    cards.slice(0, WIDEST_FAN).map(card),
    h("b", cards.length),
  );
}
