// A game's own address: its table while it lasts, and its replay afterwards.

import { get } from "../api/client.js";
import { notFound } from "../api/problems.js";
import { rulesets } from "../games/index.js";
import { takeNewGame } from "../lobby/create.js";
import { damagedGame } from "../replay/audit.js";
import { replay } from "../replay/replay.js";
import { guard } from "../ui/guard.js";
import { liveTable } from "./live-table.js";

export async function gamePage(page) {
  try {
    await followGame(page);
  } catch (problem) {
    if (problem.code !== "game_damaged") throw problem;
    await damagedGame(page);
  }
}

async function followGame(page) {
  // Bots may have moved since this browser created the game, and it should see those moves too.
  const version = takeNewGame(page.id);
  const game = await get(`/games/${page.id}`, { version }, page.signal);
  const ruleset = rulesets.get(game.ruleset);
  if (!ruleset) throw notFound().saying(`This page cannot draw a game of ${game.ruleset}.`);
  guard();
  await (game.outcome ? replay : liveTable)(page, game, ruleset);
}
