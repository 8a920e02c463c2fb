// The player's notices, of which the lobby keeps the tables that were called off or declined.

import { get, serverNow } from "../api/client.js";
import { me, news } from "../ui/stored.js";

const WAIT_SECONDS = 5;
const FRESH_MS = 7 * 86_400_000;
const MOST_TABLES = 10;

function known() {
  const player = me.get()?.id;
  const none = { player, after: 0, calledOff: {}, declines: [] };
  return news.get().player === player ? { ...none, ...news.get() } : none;
}

function note(after, tables, declined = []) {
  const calledOff = Object.entries({ ...known().calledOff, ...tables }).slice(-5 * MOST_TABLES);
  // Another tab may have heard the same notices.
  const unheard = declined.filter(({ id }) => id > known().after);
  const declines = [...known().declines, ...unheard].slice(-5 * MOST_TABLES);
  news.set({ ...known(), after, calledOff: Object.fromEntries(calledOff), declines });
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
  const declined = items.filter(({ type, by }) => type === "declined" && by);
  if (items.length) note(items.at(-1).id, tables, declined);
}

/** The `{ id, name }` of each who has declined a table of the player's, and is not expected again. */
export function decliners(game) {
  const isBack = ({ id }) => game.seats.some((it) => id === it.player || id === it.reserved_for);
  const guests = known().declines.filter((it) => it.game === game.id).map(({ by }) => [by.id, by]);
  return game.tournament ? [] : [...new Map(guests).values()].filter((it) => !isBack(it));
}

export function dismissDeclines(game) {
  news.set({ ...known(), declines: known().declines.filter((it) => it.game !== game.id) });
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
