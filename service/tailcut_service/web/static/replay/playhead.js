// The place in a replay, and autoplay.

import { pace } from "../ui/stored.js";

// Even at the fastest pace, a replay is something to watch.
const SHORTEST_PAUSE_MS = 60;

export class Playhead {
  playing = false;
  #timer;

  /** Starts at `version`, or else at the first frame. Calls `moved` after every change. */
  constructor(frames, version, pauses, signal, moved) {
    Object.assign(this, { frames, pauses, moved, last: frames.length - 1 });
    this.place = this.#placeOf(version);
    signal.addEventListener("abort", () => clearTimeout(this.#timer));
  }

  get frame() {
    return this.frames[this.place];
  }

  #placeOf(version) {
    return Math.max(
      0,
      this.frames.findLastIndex((frame) => frame.record.version <= version),
    );
  }

  seekVersion(version) {
    this.seek(this.#placeOf(version));
  }

  seek(place, playing = false) {
    clearTimeout(this.#timer);
    this.place = Math.min(this.last, Math.max(0, place));
    this.playing = playing && this.place < this.last;
    if (this.playing) {
      const pause = (this.pauses[this.frame.record.event.type] ?? 0) * pace.get();
      this.#timer = setTimeout(
        () => this.seek(this.place + 1, true),
        Math.max(SHORTEST_PAUSE_MS, pause),
      );
    }
    this.moved();
  }

  step(by) {
    this.seek(this.place + by);
  }

  toggle() {
    this.seek(this.place === this.last ? 0 : this.place, !this.playing);
  }
}
