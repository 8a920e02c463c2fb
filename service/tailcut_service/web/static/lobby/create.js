// Getting a table and going to it.

import { requirePlayer } from "../player/sign-in.js";
import { go, links } from "../ui/links.js";

let newGame;

/** `ask` is the write that gives the game. */
export async function goToTable(ask) {
  await requirePlayer();
  newGame = (await ask()).id;
  go(links.game(newGame));
}

/** Whether this is the first look at a game that this page has just asked for. */
export function takeNewGame(id) {
  const isNew = id === newGame;
  newGame = null;
  return isNew;
}
