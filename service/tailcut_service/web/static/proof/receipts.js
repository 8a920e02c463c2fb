// The signed receipts that this browser has had for its own moves.

import { get } from "../api/client.js";
import { receipts, serverKey } from "../ui/stored.js";
import { report } from "../ui/toasts.js";

// Together these stay within what a browser stores for a site.
const MOST_GAMES = 50;
const MOST_PER_GAME = 150;

export const receiptsFor = (id) => receipts.get()[id] ?? [];

export function keepReceipt({ id, receipt }) {
  const { [id]: earlier = [], ...others } = receipts.get();
  const kept = [...new Set([...earlier, receipt])].slice(-MOST_PER_GAME);
  receipts.set(Object.fromEntries([...Object.entries(others), [id, kept]].slice(-MOST_GAMES)));
  // A key that was learnt only after the game could be one that was made to disown these.
  if (!serverKey.get()) logInfo().catch(report);
}

/** The reply of `/log`. The first key that is seen is remembered. */
export async function logInfo(signal) {
  const info = await get("/log", {}, signal);
  if (!serverKey.get()) serverKey.set(info.key);
  return info;
}
