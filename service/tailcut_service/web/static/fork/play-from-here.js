// Playing on from a moment of an ended game.

import { forkGame } from "../api/moves.js";
import { goToTable } from "../lobby/create.js";
import { isBot } from "../table/people.js";
import { field, select } from "../ui/controls.js";
import { openDialog } from "../ui/dialog.js";
import { h } from "../ui/dom.js";
import { attempt } from "../ui/toasts.js";

const OTHERS = [
  ["bots", "Bots"],
  ["bot:search", "Strong bots"],
  ["open", "Friends"],
];

/** Nothing is left to play at a game's end, so there the button offers its deals from the start. */
export const playFromHereButton = (onclick, isOver) =>
  h("button.play-on", { onclick }, isOver ? "Play these deals again" : "Play from here");

/** Asks who is to sit where, and goes to a fork of the reader's game as it stood at `moment`. */
export function playFromHere({ game, ruleset, people }, moment, seat) {
  const isOver = Boolean(moment.outcome);
  let others = "bots";
  // A built-in bot keeps its seat, and so repeats its moves for as long as the player does.
  const filled = ({ player }) => (others !== "bots" ? others : isBot(player) ? player : "bot");
  const seats = () => game.seats.map((occupant, place) => (place === seat ? "me" : filled(occupant)));
  const onclick = attempt(() =>
    goToTable(() => forkGame(game, isOver ? 1 : moment.version, seats())),
  );
  const where = isOver
    ? "You start again with the same deals."
    : `You carry on in ${ruleset.step.toLowerCase()} ${ruleset.stepOf(moment.view)}, with the same cards.`;
  return openDialog(isOver ? "Play these deals again" : "Play from here", ({ redraw }) => {
    const chooseSeat = (chosen) => {
      seat = chosen;
      redraw();
    };
    const chooseOthers = (chosen) => {
      others = chosen;
      redraw();
    };
    const names = people.names.map((name, place) => [place, place === game.you ? "Your own" : `${name}’s`]);
    return [
      h("p", `${where} It is a practice game with hints, and counts in no statistic.`),
      field("Seat", "Whose cards you hold.", select(names, seat, chooseSeat)),
      field("Others", "Who fills the other seats.", select(OTHERS, others, chooseOthers)),
      others === "open" &&
        h("p.aside", "Whoever can open this replay can look up every card, so play with people you trust."),
      h("div.buttons", h("button.primary", { onclick, autofocus: true }, "Play")),
    ];
  });
}
