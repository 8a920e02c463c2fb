// Checking a game while it is played, and telling the player at the table if anything differs.

import { get } from "../api/client.js";
import { h } from "../ui/dom.js";
import { report } from "../ui/toasts.js";
import { compare } from "./comparison.js";
import { provesStart } from "./own-check.js";
import { checkSeating, keepStartProof, noteShown, recordFor } from "./record.js";

export class Watch {
  #warnings = new Set();
  #made = new Set();

  /** `changed()` is called when there is a new warning. The checks end when `signal` aborts. */
  constructor(ruleset, signal, changed) {
    Object.assign(this, { ruleset, signal, changed });
  }

  /** Takes moments of the game as the server shows them, and makes each check that falls due. */
  see(moments) {
    noteShown(moments);
    const game = moments.at(-1);
    const record = game.you !== null && recordFor(game.id);
    if (!record) return;
    const joined = record.sent.findLast(({ action, reached }) => action.type === "join" && reached);
    if (game.outcome) return this.#once("end", () => this.#checkEnd(game));
    if (joined) this.#once(joined.reached, () => checkSeating(game.id, this.signal));
    if (game.view) this.#once("start", () => this.#checkStart(game));
  }

  banner() {
    return (
      this.#warnings.size > 0 &&
      h(
        "section.banner.alarm",
        { key: "alarm", role: "alert" },
        h(
          "div",
          h("h2", "This game differs from what you sent and saw"),
          [...this.#warnings].map((text) => h("p", text)),
        ),
      )
    );
  }

  #once(name, check) {
    if (this.#made.has(name)) return;
    this.#made.add(name);
    check().then((found) => {
      for (const text of found) this.#warnings.add(text);
      if (found.length) this.changed();
    }, report);
  }

  async #checkStart(game) {
    const unproven = ["The server has not proved that this game’s start is in its public log."];
    try {
      const proof = await keepStartProof(game, this.signal);
      return (await provesStart(proof, game, this.signal)) === false ? unproven : [];
    } catch {
      // A proof that is refused or malformed proves nothing.
      this.signal.throwIfAborted();
      return unproven;
    }
  }

  async #checkEnd({ id }) {
    const { records } = await get(`/games/${id}/export`, {}, this.signal);
    const { differences, doubt } = compare(recordFor(id), records, this.ruleset);
    return doubt ? [...differences, doubt] : differences;
  }
}
