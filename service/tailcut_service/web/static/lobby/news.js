// The player's notices, of which the lobby keeps the tables that were called off.

import { get, serverNow } from "../api/client.js";
import { me, news } from "../ui/stored.js";

const WAIT_SECONDS = 5;
const FRESH_MS = 7 * 86_400_000;
const MOST_TABLES = 10;

function known() {
  const player = me.get()?.id;
  return news.get().player === player ? news.get() : { player, after: 0, calledOff: {} };
}

function note(after, tables) {
  const calledOff = Object.entries({ ...known().calledOff, ...tables }).slice(-5 * MOST_TABLES);
  news.set({ ...known(), after, calledOff: Object.fromEntries(calledOff) });
}

/** Resolves when something has happened in one of the player's games, or after a few seconds. */
export async function hearNews(signal) {
  const query = { after: known().after, limit: 1000, wait: WAIT_SECONDS };
  const { items } = await get("/me/notices", query, signal);
  const isFresh = ({ type, at }) =>
    type === "game_ended" && serverNow() - Date.parse(at) < FRESH_MS;
  const games = await read(
    items.filter(isFresh).map(({ game }) => game),
    signal,
  );
  const unheard = ({ id, status }) => status === "cancelled" && !(id in known().calledOff);
  const tables = Object.fromEntries(games.filter(unheard).map(({ id }) => [id, false]));
  if (items.length) note(items.at(-1).id, tables);
}

export function calledOff(signal) {
  const tables = me.get() ? known().calledOff : {};
  return read(
    Object.keys(tables).filter((id) => !tables[id]),
    signal,
  );
}

export function dismiss(game) {
  if (me.get()) note(known().after, { [game.id]: true });
}

/** A game that cannot be read any more is no news. */
async function read(ids, signal) {
  const readOne = (id) =>
    get(`/games/${id}`, {}, signal).catch((problem) => {
      if (!["not_found", "game_damaged"].includes(problem.code)) throw problem;
    });
  return (await Promise.all(ids.slice(-MOST_TABLES).map(readOne))).filter(Boolean);
}
