// Keeping the player's matchmade seats for as long as any tab is open, and no longer.

import { get, post } from "../api/client.js";
import { noteKept } from "../proof/record.js";
import { me, queued } from "../ui/stored.js";
import { report } from "../ui/toasts.js";

export const KEEP_SECONDS = 20;
const ASK_AGAIN_MS = 5000;

/** With its `key`, a repeat of the request can never seat the player at another table. */
export function keepSeat(game, body, key) {
  queued.set({ ...queued.get(), [game.id]: { player: me.get().id, body, key } });
}

function forget(id) {
  const { [id]: forgotten, ...others } = queued.get();
  queued.set(others);
}

async function askAgain([id, { player, body, key }]) {
  if (player !== me.get()?.id) return forget(id);
  try {
    const game = await get(`/games/${id}`);
    if (game.you !== null && game.status === "waiting") {
      return await post("/matchmaking", body, { "Idempotency-Key": key });
    }
    if (game.you !== null) noteKept(game);
  } catch (problem) {
    if (problem.passing) return;
    report(problem);
  }
  forget(id);
}

export async function keepSeats() {
  await Promise.all(Object.entries(queued.get()).map(askAgain));
  setTimeout(keepSeats, ASK_AGAIN_MS);
}
