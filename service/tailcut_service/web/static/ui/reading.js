// A read that the server has refused, shown where its answer would have been.
//
// A lost connection never gets this far, since `api/client.js` repeats a page's reads by itself.

import { h } from "./dom.js";

/** Says what went wrong, with a button that calls `retry`, if given, and any other `buttons`. */
export function failure(error, retry, ...buttons) {
  if (error.name !== "Problem") console.error(error);
  return h(
    "div.failure",
    h("p", { role: "alert" }, error.message),
    h(
      "div.buttons",
      retry && h("button.primary", { type: "button", onclick: () => retry() }, "Try again"),
      buttons,
    ),
  );
}

/** A part of a page that is read apart from the rest, and so can fail apart from it. */
export class Reading {
  /** What to show in place of the answer, if the latest read has failed. */
  failure = null;
  #latest;

  /** `draw()` is called whenever a read ends or is tried again, until `signal` aborts. */
  constructor(signal, draw) {
    Object.assign(this, { signal, draw });
  }

  /** Runs `read(signal)` in place of any earlier read. The promise never rejects. */
  async start(read) {
    this.stop();
    this.#latest = new AbortController();
    const signal = AbortSignal.any([this.signal, this.#latest.signal]);
    const retry = () => {
      this.start(read);
      this.draw();
    };
    try {
      await read(signal);
    } catch (error) {
      if (!signal.aborted) this.failure = failure(error, retry);
    }
    if (!signal.aborted) this.draw();
  }

  /** Abandons the latest read, and forgets its failure. */
  stop() {
    this.#latest?.abort();
    this.failure = null;
  }
}
