// What the server has said of the game that was last analysed. It outlasts a change of view, and a
// visit to a fork.

let latest;

/** `judged` has each decision by its version, `reviews` each seat's, and `seat` is the one chosen. */
export function findingsOf({ id }) {
  if (latest?.id !== id) latest = { id, judged: new Map(), reviews: new Map(), seat: null };
  return latest;
}
