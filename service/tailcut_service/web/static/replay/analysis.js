// What each move in a replay was worth, and a player's biggest mistakes.

import { get } from "../api/client.js";
import { panel, select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { Reading } from "../ui/reading.js";
import { sleep } from "../ui/time.js";
import { count, decimal, percent } from "../ui/words.js";

// A frame that is only passed through is not worth the server's time.
const DWELL_MS = 200;
const ROWS = 6;
const MISTAKES = 5;

const same = (one, other) => JSON.stringify(one) === JSON.stringify(other);

export class Analyst {
  #judged = new Map();
  #reviews = new Map();
  #looking;
  #seat;
  #showsAll = false;

  /** `seats` are those whose cards are on show. Calls `draw` after every change. */
  constructor(game, head, seats, signal, draw) {
    Object.assign(this, { game, head, seats, signal, draw });
    this.#looking = new Reading(signal, draw);
    this.#seat = seats.includes(game.you) ? game.you : seats[0];
  }

  /** That of the decision on show, once it has arrived. */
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

  /** A review that is tried again carries on from the page that failed. */
  #review(seat) {
    const review = { decisions: [], done: false, reading: new Reading(this.signal, this.draw) };
    let cursor;
    this.#reviews.set(seat, review);
    review.reading.start(async (signal) => {
      for (; !review.done; this.draw()) {
        const page = await get(`/games/${this.game.id}/decisions`, { seat, cursor }, signal);
        for (const judged of page.items) this.#judged.set(judged.version, judged);
        review.decisions.push(...page.items);
        review.done = !(cursor = page.next);
      }
    });
    this.draw();
  }

  panel(scene) {
    if (!this.seats.length) return null;
    return panel("Best moves", h("div.analysis", this.#values(scene), this.#mistakes(scene)));
  }

  #values(scene) {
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

  #mistakes(scene) {
    const review = this.#reviews.get(this.#seat);
    const choose = (seat) => {
      this.#seat = seat;
      this.draw();
    };
    const names = this.seats.map((seat) => [seat, scene.people.names[seat]]);
    const onclick = () => this.#review(this.#seat);
    return [
      h(
        "div.buttons",
        names.length > 1 && select(names, this.#seat, choose, { "aria-label": "Whose mistakes" }),
        !review && h("button", { onclick }, "Find the biggest mistakes"),
      ),
      review && this.#worst(review, scene),
    ];
  }

  #worst({ decisions, done, reading }, scene) {
    const mistakes = decisions.filter((it) => it.mistake).sort((a, b) => b.loss - a.loss);
    const { action } = scene.ruleset;
    const jump = ({ version }) => {
      this.head.seek(this.head.frames.findIndex(({ game }) => game.version === version));
    };
    const entry = (it) =>
      h(
        "li",
        h(
          "button.quiet",
          { onclick: () => jump(it) },
          h(
            "span",
            action(it.played, scene),
            h("small", " · better: ", action(it.actions[0].action, scene)),
          ),
          h("span", `−${percent(it.loss)}`),
        ),
      );
    const tally = `${count(mistakes.length, "clear mistake")} in ${count(decisions.length, "decision")}`;
    return [
      reading.failure ?? h("p.aside", { role: "status" }, tally, done ? "." : " so far…"),
      h("ol.mistakes", mistakes.slice(0, MISTAKES).map(entry)),
    ];
  }
}

/** For a card in the deciding seat's hand: the value of the best action that uses it. */
export function cardValue(judged, code) {
  const uses = ({ action }) => action.card === code || action.cards?.at(-1) === code;
  const best = judged?.actions.find(uses);
  return best && percent(best.value);
}
