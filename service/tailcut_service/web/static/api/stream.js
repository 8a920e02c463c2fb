// A game's server-sent events, read with `fetch` because `EventSource` cannot send a token.

import { open } from "./client.js";

// The server sends heartbeats, so a silence this long is a connection that died unannounced.
const SILENCE_MS = 45_000;

/** Yields the game on connecting and after each batch of records, until the stream closes. */
export async function* streamGame(id, after, signal) {
  const hangUp = new AbortController();
  const watch = () => setTimeout(() => hangUp.abort(), SILENCE_MS);
  let watchdog = watch();
  try {
    const response = await open("GET", `/games/${id}/stream`, {
      query: { only: "game", after },
      signal: AbortSignal.any([signal, hangUp.signal]),
    });
    if (response.status === 204) return;
    const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
    let unfinished = "";
    for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
      clearTimeout(watchdog);
      watchdog = watch();
      const messages = (unfinished + chunk.value).split(/\r?\n\r?\n/);
      unfinished = messages.pop();
      for (const message of messages) {
        const data = message.split(/\r?\n/).filter((line) => line.startsWith("data:"));
        if (data.length) yield JSON.parse(data.map((line) => line.slice(5)).join("\n"));
      }
    }
  } finally {
    clearTimeout(watchdog);
    hangUp.abort();
  }
}
