// What to call the people and bots at a table.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";

// Bots of one kind share a name, so at the table each goes by its seat's.
const BOT_NAMES = "Alder Birch Cedar Damson Elm Fern Gorse Hazel Ivy Juniper".split(" ");

export const isBot = (player) => player?.startsWith("bot:") ?? false;
export const playerName = (name) => name ?? "Former player";

/** What can be seen of a name. */
const look = (name) =>
  name
    .normalize("NFKC")
    .replace(/[\s\u115f\u1160\u2800\u{1d159}]+/gu, " ")
    .replace(/\p{Default_Ignorable_Code_Point}/gu, "")
    .replace(/ +/g, " ")
    .trim()
    .toLowerCase();

/** One name per seat, all different. */
function seatNames(seats) {
  const names = seats.map(({ player, name }, seat) => {
    if (player === null) return null;
    return isBot(player) ? (BOT_NAMES[seat] ?? name) : playerName(name);
  });
  const looks = names.map((name) => name && look(name));
  const shared = (name) => looks.indexOf(look(name)) !== looks.lastIndexOf(look(name));
  const distinct = (name, seat) => (shared(name) ? `${name} (${seat + 1})` : name);
  return names.map((name, seat) => (name === null ? "Free seat" : distinct(name, seat)));
}

/** Ways to mention a seat in a sentence. The seat `you`, if any, is the reader's. */
export function cast(seats, you) {
  const names = seatNames(seats);
  const name = (seat) => h("bdi", names[seat]);
  return {
    names,
    name,
    who: (seat) => (seat === you ? h("bdi", "You") : name(seat)),
    whom: (seat) => (seat === you ? "you" : name(seat)),
    whose: (seat) => (seat === you ? "your" : [name(seat), "’s"]),
  };
}

export function avatar({ player, name, control }) {
  const initial = player && [...(name ?? "?")][0].toUpperCase();
  const automated = control === "bot";
  return h(
    "span.avatar",
    { is: { automated, vacant: !player }, "aria-hidden": true },
    automated ? icon("bot") : initial,
  );
}
