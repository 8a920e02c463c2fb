// Bots answer in no time. This holds their moves back, so that a person can follow them.

import { serverNow } from "../api/client.js";
import { hasLeft } from "../table/people.js";
import { steps } from "../table/story.js";
import { pace } from "../ui/stored.js";

// Of the time left for a player's move, the most that watching earlier moves may use up.
const SHARE_OF_CLOCK = 0.25;

export class Pacer {
  waiting = [];
  #shownAt = -Infinity;
  #timer;

  /** `game`, `records` and `story` are the moment on show. `redraw` is called when it changes. */
  constructor({ game, records, story }, pauses, redraw) {
    Object.assign(this, { game, records, story, pauses, redraw });
  }

  add(frames) {
    this.waiting.push(...frames);
    this.#advance(() => document.hidden || this.#remaining() <= 0);
  }

  skip() {
    this.#advance(() => true);
  }

  /** Takes the players' `names` by id, and the whole `story` as it reads with those names. */
  rename(names, story) {
    const named = (seat) => (names.has(seat.player) ? { ...seat, name: names.get(seat.player) } : seat);
    const renamed = (game) => ({ ...game, seats: game.seats.map(named) });
    const newest = story.at(-1).version;
    const retold = (lines, isMeant) => [
      ...story.filter(({ version }) => isMeant(version)),
      ...lines.filter(({ version }) => version > newest),
    ];
    this.game = renamed(this.game);
    this.story = steps(retold(this.story, (version) => version <= this.game.version));
    for (const frame of this.waiting) {
      frame.game = renamed(frame.game);
      frame.story = retold(frame.story, (version) => version === frame.record.version);
    }
    this.redraw();
  }

  #advance(isDue) {
    clearTimeout(this.#timer);
    while (this.waiting.length && isDue()) {
      const { game, record, story } = this.waiting.shift();
      this.game = game;
      this.records.push(record);
      this.story.push(...steps(story));
      this.#shownAt = performance.now();
    }
    if (this.waiting.length) this.#timer = setTimeout(() => this.add([]), this.#remaining());
    this.redraw();
  }

  #remaining() {
    // The player's own move must answer the click at once.
    if (this.game.legal_actions.length && this.game.turn.length === 1) return 0;
    const latest = this.waiting.at(-1).game;
    // Whoever leaves sees that at once, and is not made to watch bots play among themselves.
    const hasPeople = latest.seats.some(({ control }) => control === "player");
    if (hasLeft(latest) && !(hasLeft(this.game) && hasPeople)) return 0;
    let pause = (this.pauses[this.records.at(-1).event.type] ?? 0) * pace.get();
    if (latest.legal_actions.length && latest.deadline) {
      const spare = (Date.parse(latest.deadline) - serverNow()) * SHARE_OF_CLOCK;
      pause = Math.min(pause, spare / this.waiting.length);
    }
    return this.#shownAt + pause - performance.now();
  }
}
