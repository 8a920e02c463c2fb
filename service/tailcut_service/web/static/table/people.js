// What to call the people and bots at a table.

import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { me } from "../ui/stored.js";
import { listed } from "../ui/words.js";

// On a small screen, this much of a name may be all that shows.
const TELLING_LETTERS = 6;

export const isBot = (player) => player?.startsWith("bot:") ?? false;
export const playerName = (name) => name ?? "Former player";

/** The seat that is kept for this browser's player, who has not taken it; or else -1. */
export const keptSeat = ({ seats }) =>
  seats.findIndex(
    (it) => it.reserved_for && it.reserved_for === me.get()?.id && it.player !== it.reserved_for,
  );

/** Whether the viewer has given their seat to a bot for good. */
export const hasLeft = ({ seats, you }) => seats[you]?.left ?? false;

export const isInvited = (game) => !game.outcome && keptSeat(game) >= 0;

const beginning = (name) =>
  name
    .normalize("NFKC")
    .replace(/[\s\u2800\u{1d159}\p{Default_Ignorable_Code_Point}]/gu, "")
    .toLowerCase()
    .slice(0, TELLING_LETTERS);

/**
 * Ways to mention a seat. The seat `you`, if any, is the reader's. Names that begin alike get their
 * seat's number, which stays in sight when a name is cut short.
 */
export function cast(seats, you) {
  const plain = seats.map(({ player, name, nickname }) =>
    player ? playerName(nickname ?? name) : "Free seat",
  );
  const looks = plain.map(beginning);
  const numbers = looks.map((look, seat) => {
    const shared = seats[seat].player && looks.indexOf(look) !== looks.lastIndexOf(look);
    return shared ? `\u00a0(${seat + 1})` : "";
  });
  const name = (seat) =>
    h("span.name", h("bdi", plain[seat]), numbers[seat] && h("span", numbers[seat]));
  return {
    you,
    names: plain.map((text, seat) => text + numbers[seat]),
    name,
    who: (seat) => (seat === you ? h("bdi", "You") : name(seat)),
    whom: (seat) => (seat === you ? "you" : name(seat)),
    whose: (seat) => (seat === you ? "your" : [name(seat), "’s"]),
  };
}

export function verdict({ winners }, people) {
  if (!winners.length) return "Nobody won";
  const named = winners.map((seat, place) => (place ? people.whom : people.who)(seat));
  return [listed(named), " won"];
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
