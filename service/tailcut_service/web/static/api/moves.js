// Writes to a game. Each resolves to the game as the write left it.

import { keepReceipt } from "../proof/receipts.js";
import { get, post, randomText } from "./client.js";

async function write(path, body, headers) {
  const game = await post(path, body, { Prefer: "receipt", ...headers });
  keepReceipt(game);
  return game;
}

export const createGame = (table) => write("/games", table);

/** The entropy goes into every shuffle, so the server alone cannot choose the deals. */
export const join = (game, seat) =>
  write(`/games/${game.id}/join`, { seat, entropy: randomText() });

export const findGame = (table) => write("/matchmaking", table);
export const rematch = (game) => write(`/games/${game.id}/rematch`);
export const decline = (game) => write(`/games/${game.id}/decline`);
export const leave = (game) => write(`/games/${game.id}/leave`);
export const start = (game) => write(`/games/${game.id}/start`);
export const cancel = (game) => write(`/games/${game.id}/cancel`);

/** One of `anytime_actions`, which holds whatever else has happened meanwhile. */
export const actAnyTime = (game, action) => write(`/games/${game.id}/actions`, action);

/**
 * Tells one turn from another. The version cannot, since others may discard or surrender during a
 * turn. That neither resets the clock nor changes what the player may do.
 */
export const turnOf = (game) => JSON.stringify([game.deadline, game.legal_actions]);

/** Takes a turn, unless the turn that the player was looking at has gone by. */
export async function act(game, action) {
  try {
    return await write(`/games/${game.id}/actions`, action, { "If-Match": `"${game.version}"` });
  } catch (problem) {
    if (problem.code !== "stale_version") throw problem;
    const now = await get(`/games/${game.id}`);
    if (turnOf(now) === turnOf(game)) return act(now, action);
    throw problem;
  }
}
