// A player's biggest mistakes in an ended game.

import { get } from "../api/client.js";
import { select } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { Reading } from "../ui/reading.js";
import { count, percent } from "../ui/words.js";
import { findingsOf } from "./findings.js";

const MISTAKES = 5;

export class Review {
  #findings;
  #reading;
  #likelySeat;

  /** `onShow` are the seats whose cards are on show. Calls `draw` after every change. */
  constructor(game, onShow, signal, draw) {
    Object.assign(this, { game, draw });
    this.#findings = findingsOf(game);
    this.#reading = new Reading(signal, draw);
    this.#likelySeat = onShow.length === 1 ? onShow[0] : (game.you ?? 0);
  }

  get #seat() {
    return this.#findings.seat ?? this.#likelySeat;
  }

  /** Reads what the chosen seat's review still lacks, if one has been asked for. */
  resume() {
    const [seat, { reviews, judged }] = [this.#seat, this.#findings];
    const review = reviews.get(seat);
    this.#reading.start(async (signal) => {
      for (; review && !review.done; this.draw()) {
        const query = { seat, cursor: review.cursor };
        const page = await get(`/games/${this.game.id}/decisions`, query, signal);
        for (const decision of page.items) judged.set(decision.version, decision);
        review.decisions.push(...page.items);
        review.done = !(review.cursor = page.next);
      }
    });
    this.draw();
  }

  #choose(seat) {
    this.#findings.seat = seat;
    this.resume();
  }

  /** `choices` has what the reader may do with a mistake: `look(it)` and `playOn(it, game)`. */
  list(scene, frames, choices) {
    const { reviews } = this.#findings;
    const review = reviews.get(this.#seat);
    const names = scene.people.names.map((name, seat) => [seat, `${name}’s mistakes`]);
    const onclick = () => {
      reviews.set(this.#seat, { decisions: [], done: false });
      this.#choose(this.#seat);
    };
    return [
      h(
        "div.buttons",
        select(names, this.#seat, (seat) => this.#choose(seat), { "aria-label": "Whose mistakes" }),
        !review && h("button", { onclick }, "Find the biggest mistakes"),
      ),
      review && this.#worst(review, scene, frames, choices),
    ];
  }

  #worst({ decisions, done }, scene, frames, choices) {
    const mistakes = decisions.filter((it) => it.mistake).sort((a, b) => b.loss - a.loss);
    const tally = `${count(mistakes.length, "clear mistake")} in ${count(decisions.length, "decision")}`;
    return [
      this.#reading.failure ?? h("p.aside", { role: "status" }, tally, done ? "." : " so far…"),
      h(
        "ol.mistakes",
        mistakes.slice(0, MISTAKES).map((it) => entry(it, scene, frames, choices)),
      ),
    ];
  }
}

function entry(mistake, scene, frames, { look, playOn }) {
  const { game } = frames.find(({ record }) => record.version === mistake.version);
  const { action, step, stepOf } = scene.ruleset;
  const then = { ...scene, game };
  return h(
    "li",
    { key: mistake.version },
    h(
      "button.quiet.look",
      { onclick: () => look(mistake) },
      h(
        "span",
        h("small", `${step} ${stepOf(game.view)} · `),
        action(mistake.played, then),
        h("small", " · better: ", action(mistake.actions[0].action, then)),
      ),
      h("span", `−${percent(mistake.loss)}`),
    ),
    h("button.quiet.play-on", { onclick: () => playOn(mistake, game) }, "Play from here"),
  );
}
