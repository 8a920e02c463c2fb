// An ended fork's result, beside that of the game from which it was forked.

import { get } from "../api/client.js";
import { dataTable } from "../ui/controls.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { Reading } from "../ui/reading.js";

/** A link to the moment at which a fork left its origin, if the reader may know that game. */
const originLink = ({ forked_from: origin }) =>
  origin?.game && links.game(origin.game, { at: origin.version });

export class Original {
  #game;
  #link;
  #reading;

  /** `fork` is any game as it was read by itself, since a replay's frames hide an unlisted origin. */
  constructor(fork, signal, draw) {
    this.#link = originLink(fork);
    this.#reading = new Reading(signal, draw);
    if (!this.#link) return;
    this.#reading.start(async (signal) => {
      this.#game = await get(`/games/${fork.forked_from.game}`, {}, signal);
    });
  }

  /** The two results side by side, once the scene's game has ended. */
  comparison(scene) {
    if (!this.#link) return null;
    const results = this.#game ? this.#results(scene) : h("p.aside", "Looking…");
    return h("div.then-and-now", this.#reading.failure ?? results);
  }

  #results({ game: fork, ruleset, people }) {
    const seat = fork.you ?? 0;
    const games = [this.#game, fork];
    const ending = ({ outcome }) => {
      if (!outcome.winners.length) return "Stopped";
      return outcome.winners.includes(seat) ? "Won" : "Lost";
    };
    return dataTable(
      [people.who(seat), h("a", { href: this.#link }, "The original"), "This time"],
      [
        ["Result", ...games.map(ending)],
        ["Score", ...games.map(({ view }) => (view ? ruleset.finalScore(view, seat) : "None"))],
      ],
    );
  }
}
