// Help with the decision in hand: a lesson's sentence, a hint, or why a card cannot be played.

import { get } from "../api/client.js";
import { refusalOf } from "../api/moves.js";
import { withChips } from "../cards/suits.js";
import { h } from "../ui/dom.js";
import { icon } from "../ui/icons.js";
import { Reading } from "../ui/reading.js";
import { percent } from "../ui/words.js";
import { isLesson } from "./lesson.js";

/** Keeps the advice that a live table shows above its prompt. No advice outlasts its turn. */
export class Coach {
  // Per kind of decision, the turn at which the learner first met it.
  #met = new Map();
  // Per version and action, the server's reason for refusing it.
  #refusals = new Map();
  // The answer to the latest question: its `words`, and a `hinted` card or a refused `choice`.
  #answer = {};
  #turn;
  #reading;

  /** `draw()` is called when there is new advice, until `signal` aborts. */
  constructor(signal, draw) {
    this.draw = draw;
    this.#reading = new Reading(signal, draw);
  }

  /** Returns the coach's parts of a live scene. */
  help(scene) {
    const { game, people, turn, choice } = scene;
    const deciding = game.legal_actions.length > 0;
    const isOutdated = "choice" in this.#answer && this.#answer.choice !== choice;
    if (turn !== this.#turn || isOutdated) {
      this.#reading.stop();
      this.#answer = {};
      this.#turn = turn;
    }
    const mayHint = game.practice && people.you !== null && !game.outcome;
    const hint = { onclick: () => this.#askForHint(scene), disabled: !deciding };
    return {
      advice: deciding && (this.#reading.failure ?? this.#answer.words ?? this.#teaching(scene)),
      hinted: this.#answer.hinted,
      hintButton: mayHint && h("button.hint", hint, icon("bulb"), "Hint"),
      askWhyNot: (action) => this.#askWhyNot(scene, action),
    };
  }

  #teaching(scene) {
    if (!isLesson(scene.game)) return null;
    const { decision, sentences } = scene.ruleset.lesson;
    const kind = decision(scene);
    if (!this.#met.has(kind)) this.#met.set(kind, scene.turn);
    return this.#met.get(kind) === scene.turn && h("p.teaching", sentences[kind]);
  }

  #askForHint(scene) {
    this.#answer = { words: h("p.suggestion", "Thinking…") };
    this.#reading.start(async (signal) => {
      const { actions } = await get(`/games/${scene.game.id}/hint`, {}, signal);
      const [{ action, value }] = actions;
      const chance = ` Your chance of winning is then about ${percent(value)}.`;
      this.#answer = {
        words: h("p.suggestion", h("b", scene.ruleset.action(action, scene), "."), chance),
        hinted: action.card ?? action.cards?.at(-1),
      };
    });
    this.draw();
  }

  #askWhyNot({ game, choice }, action) {
    const question = JSON.stringify([game.version, action]);
    this.#reading.start(async (signal) => {
      const reason = this.#refusals.get(question) ?? (await refusalOf(game, action, signal));
      this.#refusals.set(question, reason);
      this.#answer = { words: h("p.refusal", withChips(reason)), choice };
    });
  }
}
