// What this browser remembers: who plays here, and how they like the table.

export const changes = new EventTarget();

// Holds what a browser with blocked or full storage refuses, until the tab closes.
const unsaved = new Map();

function stored(name, fallback) {
  const key = `tailcut.${name}`;
  return {
    get() {
      if (unsaved.has(key)) return unsaved.get(key);
      try {
        return JSON.parse(localStorage.getItem(key)) ?? fallback;
      } catch {
        return fallback;
      }
    },
    set(value) {
      try {
        localStorage.setItem(key, JSON.stringify(value));
      } catch {
        unsaved.set(key, value);
      }
      changes.dispatchEvent(new Event("change"));
    },
  };
}

addEventListener("storage", () => changes.dispatchEvent(new Event("change")));

/** `{ id, name, token, resets, suspended }`, or null for a spectator. */
export const me = stored("player", null);
/** Whether this browser has had a player who can come back to it with a code. */
export const signedOut = stored("signed-out", false);
/** A player's last notice here, called-off tables as `{ id: dismissed }`, and notices of declines. */
export const news = stored("news", {});
/** The requests that keep seats in matchmaking, by game. */
export const queued = stored("queued", {});
/** Multiplies every pause between moves. */
export const pace = stored("pace", 1);
export const fourColours = stored("four-colours", false);
/** Signed notes, by game. */
export const receipts = stored("receipts", {});
/** What this browser sent and saw, by game and player. */
export const playerRecords = stored("records", {});
export const serverKey = stored("server-key", null);
