// A rename is no record of the game, so an open table has to ask for its players' names.

import { get, getAll } from "../api/client.js";
import { isBot } from "../table/people.js";
import { changes, me } from "../ui/stored.js";
import { every } from "../ui/time.js";
import { report } from "../ui/toasts.js";

const ASK_EVERY_MS = 15_000;

/** Keeps the names in the `pacer`'s moments and story up to date, until `signal` aborts. */
export function followNames(pacer, signal) {
  const { id } = pacer.game;
  // Per player, the name by which the story on show calls them.
  const known = new Map();
  const meet = ({ player, name }) => known.has(player) || known.set(player, name);
  const isRenamed = ({ player, name }) => known.has(player) && known.get(player) !== name;

  async function refresh() {
    pacer.game.seats.forEach(meet);
    const { seats } = await get(`/games/${id}`, {}, signal);
    if (![...seats, ...pacer.game.seats].some(isRenamed)) return;
    const story = await getAll(`/games/${id}/story`, {}, signal);
    for (const { player, name } of seats) known.set(player, name);
    pacer.rename(known, story);
  }

  // A look lasts for as long as the connection is lost, and others must not pile up behind it.
  let looking = null;
  const look = () => {
    looking ??= refresh()
      .catch(report)
      .finally(() => (looking = null));
  };
  const isOther = ({ player }) => player && !isBot(player) && player !== me.get()?.id;
  const isOwnOldName = ({ player, name }) => player === me.get()?.id && name !== me.get().name;
  pacer.game.seats.forEach(meet);
  every(ASK_EVERY_MS, signal, () => {
    if (!document.hidden && !pacer.game.outcome && pacer.game.seats.some(isOther)) look();
  });
  changes.addEventListener("change", () => pacer.game.seats.some(isOwnOldName) && look(), { signal });
}
