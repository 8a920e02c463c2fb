// What to call a tournament, its state and its people.

import { playerName } from "../table/people.js";
import { h } from "../ui/dom.js";
import { me } from "../ui/stored.js";

export const titleOf = ({ name }) => name ?? "A tournament";

export const progress = ({ status, round, total_rounds }) =>
  ({
    open: "Open for entries",
    playing: `Round ${Math.max(round, 1)} of ${total_rounds}`,
    ended: "Finished",
    cancelled: "Called off",
  })[status];

export const isOver = ({ status }) => status === "ended" || status === "cancelled";
export const isUnfinished = ({ status }) => status === "waiting" || status === "playing";
export const hosts = (tournament) => tournament.host === me.get()?.id;
export const ownEntry = ({ entrants }) => entrants.find(({ player }) => player === me.get()?.id);
export const having = ({ entrants }, status) => entrants.filter((it) => it.status === status);

/** The pause between two looks. A large tournament has more readers, and more for each to read. */
export const restMs = (tournament) =>
  (isOver(tournament) ? 10_000 : 1500) + 20 * tournament.entrant_count;

/** Entrants' names by id. Those who share a name get a number, so that a host can tell them apart. */
export function namesOf({ entrants }) {
  const seen = new Map();
  const names = new Map();
  for (const { player, name } of entrants) {
    const plain = playerName(name);
    seen.set(plain, (seen.get(plain) ?? 0) + 1);
    names.set(player, seen.get(plain) > 1 ? `${plain} (${seen.get(plain)})` : plain);
  }
  const text = (player) => (player ? (names.get(player) ?? "somebody who has not come") : "A bot");
  return { text, name: (player) => h("bdi", text(player)) };
}
