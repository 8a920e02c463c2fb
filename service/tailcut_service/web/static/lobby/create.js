// Setting a table and going to it.

import { get } from "../api/client.js";
import { createGame, join } from "../api/moves.js";
import { requirePlayer } from "../player/register.js";
import { isBot } from "../table/people.js";
import { go, links } from "../ui/links.js";

let newGame;

export async function setTable(table) {
  await requirePlayer();
  newGame = (await createGame(table)).id;
  go(links.game(newGame));
}

/** Whether this is the first look at a game that this page has just created. */
export function takeNewGame(id) {
  const isNew = id === newGame;
  newGame = null;
  return isNew;
}

/** Waiting games in which a seat is kept for the player. */
export async function invitations(player, signal) {
  const { items } = await get("/games", { status: "waiting", player }, signal);
  const kept = (seat) => seat.reserved_for === player && seat.player === null;
  return items.filter((game) => game.seats.some(kept));
}

/** The first player to ask sets the table and keeps the others' seats. The others join it. */
export async function playAgain(game) {
  const { ruleset, options, turn_seconds, visibility } = game;
  const myId = game.seats[game.you].player;
  const company = ({ seats }) => seats.map((seat) => seat.player ?? seat.reserved_for).join();
  const isRematch = (other) => other.ruleset === ruleset && company(other) === company(game);
  const rematch = (await invitations(myId)).find(isRematch);
  if (rematch) return go(links.game((await join(rematch)).id));
  const seats = game.seats.map(({ player, name }) => {
    if (player === myId) return "me";
    return player && (name || isBot(player)) ? player : "open";
  });
  await setTable({ ruleset, seats, options, turn_seconds, visibility });
}
