// Writes to a game. Each resolves to the game as the write left it.

import { get, post, randomText } from "./client.js";

export const createGame = (table) => post("/games", table);

/** The entropy goes into every shuffle, so the server alone cannot choose the deals. */
export const join = (game, seat) => post(`/games/${game.id}/join`, { seat, entropy: randomText() });

export const findGame = (table) => post("/matchmaking", table);
export const rematch = (game) => post(`/games/${game.id}/rematch`);
export const decline = (game) => post(`/games/${game.id}/decline`);
export const leave = (game) => post(`/games/${game.id}/leave`);
export const start = (game) => post(`/games/${game.id}/start`);
export const cancel = (game) => post(`/games/${game.id}/cancel`);

/** One of `anytime_actions`, which holds whatever else has happened meanwhile. */
export const actAnyTime = (game, action) => post(`/games/${game.id}/actions`, action);

/**
 * Tells one turn from another. The version cannot, since others may discard or surrender during a
 * turn. That neither resets the clock nor changes what the player may do.
 */
export const turnOf = (game) => JSON.stringify([game.deadline, game.legal_actions]);

/** Takes a turn, unless the turn that the player was looking at has gone by. */
export async function act(game, action) {
  try {
    return await post(`/games/${game.id}/actions`, action, { "If-Match": `"${game.version}"` });
  } catch (problem) {
    if (problem.code !== "stale_version") throw problem;
    const now = await get(`/games/${game.id}`);
    if (turnOf(now) === turnOf(game)) return act(now, action);
    throw problem;
  }
}
