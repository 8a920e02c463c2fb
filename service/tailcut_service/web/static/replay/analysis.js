// What each move in a replay was worth.

import { get } from "../api/client.js";
import { h } from "../ui/dom.js";
import { Reading } from "../ui/reading.js";
import { sleep } from "../ui/time.js";
import { decimal, percent } from "../ui/words.js";
import { findingsOf } from "./findings.js";

// A frame that is only passed through is not worth the server's time.
const DWELL_MS = 200;
const ROWS = 6;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Analyst {
  #judged;
  #looking;
  #showsAll = false;

  /** `seats` are those whose cards are on show. Calls `draw` after every change. */
  constructor(game, head, seats, signal, draw) {
    Object.assign(this, { game, head, seats, signal, draw });
    this.#looking = new Reading(signal, draw);
    this.#judged = findingsOf(game).judged;
  }

  /** The analysis of the decision on show, once it has arrived. */
  get current() {
    const found = this.#judged.get(this.head.frame.game.version);
    return this.seats.includes(found?.seat) ? found : null;
  }

  get #isDue() {
    return this.head.frame.game.turn.some((seat) => this.seats.includes(seat));
  }

  /** Asks for the values of the decision on show, and no longer for those of any other. */
  look() {
    const { version } = this.head.frame.game;
    if (this.head.playing || !this.#isDue || this.#judged.has(version)) return this.#looking.stop();
    this.#looking.start(async (signal) => {
      await sleep(DWELL_MS, signal);
      this.#judged.set(version, await get(`/games/${this.game.id}/analysis`, { version }, signal));
    });
  }

  values(scene) {
    if (!this.seats.length) return null;
    const judged = this.current;
    if (!judged) {
      const isComing = this.#isDue && !this.head.playing && !this.#judged.has(scene.game.version);
      const advice = isComing ? "Thinking…" : "Stop at a turn to see what each move was worth.";
      return this.#looking.failure ?? h("p.aside", advice);
    }
    const isPlayed = ({ action }) => same(action, judged.played);
    const rows = judged.actions.filter((it, at) => this.#showsAll || at < ROWS || isPlayed(it));
    const row = (valued) =>
      h(
        "li",
        { is: { played: isPlayed(valued), mistake: isPlayed(valued) && judged.mistake } },
        h(
          "span",
          scene.ruleset.action(valued.action, scene),
          " ",
          isPlayed(valued) && h("span.badge", judged.mistake ? "Played: a mistake" : "Played"),
        ),
        h("span", percent(valued.value), h("small", ` ± ${decimal(100 * valued.error)}`)),
      );
    const showAll = () => {
      this.#showsAll = true;
      this.draw();
    };
    return [
      h("p.aside", scene.people.name(judged.seat), ": the chance to win, from what they knew."),
      h("ol.values", rows.map(row)),
      rows.length < judged.actions.length &&
        h("button.quiet", { onclick: showAll }, `Show all ${judged.actions.length}`),
    ];
  }
}

/** For a card in the deciding seat's hand: the value of the best action that uses it. */
export function cardValue(judged, code) {
  const uses = ({ action }) => action.card === code || action.cards?.at(-1) === code;
  const best = judged?.actions.find(uses);
  return best && percent(best.value);
}
