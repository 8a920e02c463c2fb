// Getting a table and going to it.

import { requirePlayer } from "../player/sign-in.js";
import { go, links } from "../ui/links.js";

let newGame;

/** `ask` is the write that gives the game. */
export async function goToTable(ask) {
  await requirePlayer();
  newGame = await ask();
  go(links.game(newGame.id));
}

/**
 * At the first look at a game that this page has just asked for: the version from which to show it.
 * A fork's earlier records are inherited, so they are not played out again.
 */
export function takeNewGame(id) {
  const game = newGame;
  newGame = null;
  if (game?.id !== id) return null;
  return game.forked_from ? game.version : 1;
}
