// A game's own address: its table while it lasts, and its replay afterwards.

import { Problem, get } from "../api/client.js";
import { rulesets } from "../games/index.js";
import { takeNewGame } from "../lobby/create.js";
import { replay } from "../replay/replay.js";
import { liveTable } from "./live-table.js";

export async function gamePage(page) {
  const path = `/games/${page.id}`;
  // Bots may have moved since this browser created the game, and it should see those moves too.
  const isNew = takeNewGame(page.id);
  const game = await get(path, { version: isNew ? 1 : null }, page.signal);
  const ruleset = rulesets.get(game.ruleset);
  if (!ruleset) {
    const detail = `This page cannot draw a game of ${game.ruleset}. Play it through the API.`;
    throw new Problem(400, { detail });
  }
  await (game.outcome ? replay : liveTable)(page, game, ruleset);
}
