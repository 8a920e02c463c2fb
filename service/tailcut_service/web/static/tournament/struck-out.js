// Telling those at a table that their game no longer counts in its tournament.

import { get } from "../api/client.js";
import { tournamentButton } from "../table/frame.js";
import { h } from "../ui/dom.js";
import { sleep } from "../ui/time.js";
import { restMs } from "./wording.js";

/** Resolves to the words for it once the game is struck out, or to null once `hasEnded()`. */
export async function whenStruckOut(game, signal, hasEnded) {
  let tournament = { entrant_count: 0 };
  for (;;) {
    await sleep(restMs(tournament), signal);
    if (hasEnded()) return null;
    tournament = await get(`/tournaments/${game.tournament}`, {}, signal);
    if (tournament.status === "cancelled") return "The tournament was called off.";
    const fixture = tournament.rounds.flatMap(({ games }) => games).find(({ id }) => id === game.id);
    if (fixture?.status === "void") {
      return `The host voided this game.${fixture.replayed ? " It is replayed at a new table." : ""}`;
    }
  }
}

/** The player chooses when to go, since the game plays on and may be rated. */
export const struckOutBanner = (game, words) =>
  h(
    "div.banner",
    { key: "struck-out", role: "status" },
    h("p", words, game.rated && " This game is still rated."),
    tournamentButton(game, { primary: true }),
  );
