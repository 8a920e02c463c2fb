// Writes to a game. Each resolves to the game as the write left it.

import { KEEP_SECONDS, keepSeat } from "../lobby/queue.js";
import { keepReceipt } from "../proof/receipts.js";
import { noteSeated, recorded } from "../proof/record.js";
import { duration } from "../ui/words.js";
import { get, getAll, post, randomText, request } from "./client.js";

async function write(path, body, headers) {
  const game = await post(path, body, { Prefer: "receipt", ...headers });
  keepReceipt(game);
  return game;
}

/** What the API says of its limits on invitations is fit for players. */
function aboutInvitations(problem) {
  if (problem.status !== 429 || !problem.detail.includes("invitation")) throw problem;
  throw problem.saying(`${problem.detail} Try again in ${duration(problem.retrySeconds)}.`);
}

export const createGame = (table) => write("/games", table).catch(aboutInvitations);

export const forkGame = ({ id }, version, seats) => write(`/games/${id}/fork`, { version, seats });

/** Keeps a seat for a player, or with null opens it to anybody. */
export const reserve = (game, seat, player) =>
  write(`/games/${game.id}/reserve`, { seat, player }).catch(aboutInvitations);

/** The entropy goes into every shuffle, so the server alone cannot choose the deals. */
export function join(game, seat) {
  const entropy = randomText();
  const send = () => write(`/games/${game.id}/join`, { seat, entropy });
  return game.status === "waiting" ? recorded(game, { type: "join", entropy }, send) : send();
}

/** Entropy counts only in the request that seats the player, so it is recorded only then. */
async function sitDown(path, body, wasSeated, headers) {
  const game = await write(path, body, headers);
  if (!wasSeated(game)) noteSeated(game, body);
  return game;
}

export async function findGame(table) {
  const waiting = await getAll("/games", { player: "me", status: "waiting" });
  const [body, key] = [{ ...table, entropy: randomText(), keep_seconds: KEEP_SECONDS }, randomText()];
  const wasSeated = (game) => waiting.some(({ id }) => id === game.id);
  const game = await sitDown("/matchmaking", body, wasSeated, { "Idempotency-Key": key });
  keepSeat(game, body, key);
  return game;
}

export async function rematch({ id, you }) {
  const { asked } = await get(`/games/${id}/rematch`);
  return sitDown(`/games/${id}/rematch`, { entropy: randomText() }, () => asked.includes(you));
}

export const decline = (game) => write(`/games/${game.id}/decline`);
export const leave = (game) =>
  recorded(game, { type: "leave" }, () => write(`/games/${game.id}/leave`));
export const start = (game) => write(`/games/${game.id}/start`);
export const cancel = (game) => write(`/games/${game.id}/cancel`);

const move = (game, action, headers) =>
  recorded(game, action, () => write(`/games/${game.id}/actions`, action, headers));

/** One of `anytime_actions`, which holds whatever else has happened meanwhile. */
export const actAnyTime = (game, action) => move(game, action);

/**
 * Tells one turn from another. The version cannot, since others may discard or surrender during a
 * turn. That neither resets the clock nor changes what the player may do.
 */
export const turnOf = (game) => JSON.stringify([game.deadline, game.legal_actions]);

const pinnedTo = (game) => ({ "If-Match": `"${game.version}"` });

/** Takes a turn, unless the turn that the player was looking at has gone by. */
export async function act(game, action) {
  try {
    return await move(game, action, pinnedTo(game));
  } catch (problem) {
    if (problem.code !== "stale_version") throw problem;
    const now = await get(`/games/${game.id}`);
    if (turnOf(now) === turnOf(game)) return act(now, action);
    throw problem;
  }
}

/**
 * Resolves to the server's reason for refusing an action that is not legal in `game`. The request
 * is pinned to that version, so it cannot become a move later, and a refusal changes nothing.
 */
export async function refusalOf(game, action, signal) {
  const headers = { "Idempotency-Key": randomText(), ...pinnedTo(game) };
  try {
    await request("POST", `/games/${game.id}/actions`, { body: action, headers, signal });
  } catch (problem) {
    if (problem.code === "illegal_action") return problem.detail;
    if (problem.code === "stale_version") return "The game has just moved on. Have another look.";
    throw problem;
  }
  throw new Error("The server accepted a move that it had not offered.");
}
