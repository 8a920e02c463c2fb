// How a game ended, and who wants to play again.

import { get } from "../api/client.js";
import { rematch } from "../api/moves.js";
import { goToTable } from "../lobby/create.js";
import { h } from "../ui/dom.js";
import { links } from "../ui/links.js";
import { sleep } from "../ui/time.js";
import { attempt, report } from "../ui/toasts.js";
import { listed } from "../ui/words.js";
import { tournamentButton } from "./frame.js";
import { isBot, verdict } from "./people.js";
import { sentence } from "./story.js";

const ASK_EVERY_MS = 2000;

const mayPlayAgain = ({ you, seats, tournament }) => you !== null && !seats[you].left && !tournament;

/**
 * Calls `heard(rematch)` now and then, for as long as somebody else may ask for one. Its `gone` has
 * the other seats that had asked, and no longer wait.
 */
export async function followRematch(game, signal, heard) {
  const company = game.seats.filter(({ player }) => !isBot(player)).length > 1;
  const everAsked = new Set();
  while (mayPlayAgain(game) && !signal.aborted) {
    if (!document.hidden) {
      // A refusal is no reason to take the result off the screen, and "Play again" asks afresh.
      const again = await get(`/games/${game.id}/rematch`, {}, signal).catch(report);
      if (!again) return;
      for (const seat of again.asked) everAsked.add(seat);
      const gone = [...everAsked].filter((seat) => seat !== game.you && !again.asked.includes(seat));
      heard({ ...again, gone });
      if (!company || hasBegun(again)) return;
    }
    await sleep(ASK_EVERY_MS, signal);
  }
}

const hasBegun = (again) => again?.game && again.status !== "waiting";

function whoWaits({ game, people }, { asked = [], gone = [] } = {}) {
  const left = [...game.seats.keys()].filter((seat) => game.seats[seat].left);
  const say = (seats, deed) =>
    seats.length > 0 && [listed(seats.map((it, place) => (place ? people.whom : people.who)(it))), deed];
  return [
    say(asked, " asked to play again. "),
    say(gone, ` had asked to play again, but ${gone.length > 1 ? "have" : "has"} gone. `),
    say(left, " left the game, and will not be invited to a rematch."),
  ];
}

/** The scene's game has ended, and is seen through the reader's own eyes. A fork has its `original`. */
export function result(scene, again, ...buttons) {
  const { game, people, story } = scene;
  const onclick = attempt(() => goToTable(() => rematch(game)));
  const next = hasBegun(again)
    ? h("a.button.primary", { href: links.game(again.game) }, "Go to the rematch")
    : h("button.primary", { onclick }, "Play again");
  const aborted = game.outcome.reason === "aborted";
  return h(
    "section.banner.result",
    { "aria-label": "Result" },
    h(
      "div",
      h("h2", verdict(game.outcome, people)),
      h("p", aborted ? "The server’s operator ended the game." : sentence(story.at(-1), scene)),
      h("p.asked", { role: "status" }, mayPlayAgain(game) && !hasBegun(again) && whoWaits(scene, again)),
    ),
    scene.original?.comparison(scene),
    h(
      "div.buttons",
      buttons,
      mayPlayAgain(game) && next,
      game.tournament && tournamentButton(game, { primary: true }),
    ),
  );
}
