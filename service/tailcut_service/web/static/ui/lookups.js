// Details that a page can be drawn without, such as a name, and that it reads once.

import { get } from "../api/client.js";
import { Reading } from "./reading.js";

export class Lookups {
  #entries = new Map();

  /** `draw()` is called whenever a reply or a refusal arrives, until `signal` aborts. */
  constructor(signal, draw) {
    Object.assign(this, { signal, draw });
  }

  /** The API's reply for a path, or undefined until it has come. */
  get(path) {
    if (!this.#entries.has(path)) {
      const entry = { reading: new Reading(this.signal, this.draw) };
      this.#entries.set(path, entry);
      entry.reading.start(async (signal) => (entry.reply = await get(path, {}, signal)));
    }
    return this.#entries.get(path).reply;
  }

  /** What to show of the first look-up that was refused, if any was. */
  get failure() {
    return [...this.#entries.values()].find(({ reading }) => reading.failure)?.reading.failure;
  }
}
