// This browser's own record of each game that it plays. docs/audit.md has the format.

import { getAll, request } from "../api/client.js";
import { me, playerRecords } from "../ui/stored.js";
import { seatingDifferences } from "./comparison.js";

const MOST_GAMES = 50;

const keyOf = (id) => `${id} ${me.get()?.id}`;
const handIn = ({ view, you }) => view?.hands[you] ?? [];
const sighting = (game) => ({ version: game.version, hash: game.hash, hand: handIn(game) });

export const recordFor = (id) => playerRecords.get()[keyOf(id)];

/** Another tab may have added to the record, so each change begins from what is stored. */
function change(game, edit) {
  const { [keyOf(game.id)]: kept, ...others } = playerRecords.get();
  const record = kept ?? {
    format: "tailcut-record/1",
    game: game.id,
    player: me.get()?.id,
    commitment: game.commitment,
    seen: [sighting(game)],
    sent: [],
  };
  edit(record);
  const all = [...Object.entries(others), [keyOf(game.id), record]];
  playerRecords.set(Object.fromEntries(all.slice(-MOST_GAMES)));
}

function addSighting(record, game) {
  const now = JSON.stringify(sighting(game));
  if (!record.seen.some((it) => JSON.stringify(it) === now)) record.seen.push(sighting(game));
}

/** Notes the player's cards in each of these moments of one game at which they are new. */
export function noteShown(moments) {
  // A moment from before the player sat down has `you` too.
  const seated = moments.filter(({ seats, you }) => you !== null && seats[you].player === me.get()?.id);
  if (!seated.length) return;
  change(seated[0], (record) => {
    for (const game of seated) {
      if (String(record.seen.at(-1).hand) !== String(handIn(game))) addSighting(record, game);
    }
  });
}

/** Records an action before `write` sends it, since the tab may close before the reply comes. */
export async function recorded(game, action, write) {
  const sent = { action, after: game.version, reached: null };
  const settle = (...settled) =>
    change(game, (record) => {
      const place = record.sent.findLastIndex((it) => JSON.stringify(it) === JSON.stringify(sent));
      if (place >= 0) record.sent.splice(place, 1, ...settled);
    });
  change(game, (record) => {
    // The hash stands for the entropy of those who joined earlier.
    if (action.type === "join") addSighting(record, game);
    record.sent.push(sent);
  });
  try {
    const reply = await write();
    settle({ ...sent, reached: reply.version });
    return reply;
  } catch (problem) {
    if (problem.status >= 400 && problem.status < 500) settle();
    throw problem;
  }
}

/** Records the entropy of a request that seated the player at a table not seen before. */
export function noteSeated(game, { entropy, keep_seconds }) {
  const sent = [{ action: { type: "join", entropy }, after: 0, reached: game.version }];
  // `keep_seconds` asks for a leave, should every tab be closed.
  if (keep_seconds) sent.push({ action: { type: "leave" }, after: game.version, reached: null });
  change(game, (record) => record.sent.push(...sent));
}

/** Records that a seat has been kept until the start, so that nothing excuses a leave any more. */
export function noteKept(game) {
  const stands = ({ action, reached }) => reached || action.type !== "leave";
  change(game, (record) => (record.sent = record.sent.filter(stands)));
}

/** Resolves to what the server has stored differently from the join that it just accepted. */
export async function checkSeating(id, signal) {
  const record = recordFor(id);
  return seatingDifferences(record, await getAll(`/games/${id}/events`, {}, signal));
}

/** Resolves to the proof that a game's start is in the public log, and keeps it. */
export async function keepStartProof(game, signal) {
  const proof =
    recordFor(game.id).start_proof ??
    (await request("GET", `/games/${game.id}/start-proof`, { as: "text", signal }));
  change(game, (record) => (record.start_proof = proof));
  return proof;
}
