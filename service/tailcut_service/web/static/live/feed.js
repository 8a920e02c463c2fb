// Every frame of a live game, once and in order, through lost connections and server restarts.
//
// The stream only says that the game has moved on. The frames come from `/replay`, which has the
// game after each record, so the table can show a batch move by move without knowing any rule.

import { get } from "../api/client.js";
import { Problem } from "../api/problems.js";
import { streamGame } from "../api/stream.js";
import { markConnected } from "../ui/connection.js";
import { sleep } from "../ui/time.js";

const FIRST_RETRY_MS = 250;
const LONGEST_RETRY_MS = 4000;
const HIDDEN_POLL_MS = 10_000;

export class Feed {
  ended = false;
  #fetching = Promise.resolve();

  /** `deliver(frames)` gets what follows `version`. */
  constructor(id, version, signal, deliver) {
    Object.assign(this, { id, version, signal, deliver });
    signal.addEventListener("abort", () => markConnected(this, true));
  }

  /** Resolves once everything up to `version` has been delivered. */
  reach(version) {
    const fetchMissing = async () => {
      while (this.version < version) {
        const query = { after: this.version, story: true };
        const page = await get(`/games/${this.id}/replay`, query, this.signal);
        if (!page.items.length) return;
        const { record } = page.items.at(-1);
        this.version = record.version;
        this.ended = record.event.type === "GameEnded";
        if (this.ended) markConnected(this, true);
        this.deliver(page.items);
      }
    };
    this.#fetching = this.#fetching.then(fetchMissing, fetchMissing);
    return this.#fetching;
  }

  /** Resolves when the game has ended. */
  async follow() {
    let retry = FIRST_RETRY_MS;
    while (!this.ended) {
      const shift = new AbortController();
      document.addEventListener("visibilitychange", () => shift.abort(), { signal: shift.signal });
      try {
        for await (const game of this.#sightings(AbortSignal.any([this.signal, shift.signal]))) {
          retry = FIRST_RETRY_MS;
          markConnected(this, true);
          await this.reach(game.version);
        }
      } catch (error) {
        this.signal.throwIfAborted();
        if (error instanceof Problem && !error.passing) throw error;
        if (shift.signal.aborted) continue;
        markConnected(this, this.ended);
      } finally {
        shift.abort();
      }
      await sleep(retry * (1 + Math.random()), this.signal);
      retry = Math.min(2 * retry, LONGEST_RETRY_MS);
    }
  }

  // A browser opens six connections to a host, so tabs in the background must not hold one each.
  async *#sightings(signal) {
    if (!document.hidden) return yield* streamGame(this.id, this.version, signal);
    while (!this.ended) {
      yield await get(`/games/${this.id}`, {}, signal);
      await sleep(HIDDEN_POLL_MS, signal);
    }
  }
}
