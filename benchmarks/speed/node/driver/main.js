// The load generator. It reads a job as JSON, and prints a line of JSON as each lap ends.

import { json } from "node:stream/consumers";
import { setTimeout as sleep } from "node:timers/promises";

import { Boardgame } from "./boardgame.js";
import { Tally, pacer } from "./meter.js";
import { playScript, playWatched } from "./play.js";
import { Tailcut } from "./tailcut.js";

const job = await json(process.stdin);
const server = {
  tailcut: () => new Tailcut(job.urls),
  minimal: () => new Tailcut(job.urls, "prefer: return=minimal\r\n"),
  boardgame: () => new Boardgame(job.urls),
}[job.protocol]();
const tally = new Tally();
const pace = job.rate ? pacer(job.rate) : (send) => send();

/** Seats a table. The function returned plays its first game, then its usual one for ever. */
async function seatTable([first, usual], number) {
  const table = await server.table(number);
  const start = ({ target, seed }) => table.newGame(target, seed);
  async function play(game, { moves }) {
    await (moves ? playScript(game, moves, tally) : playWatched(game, tally, pace));
    tally.games++;
  }
  const opening = await start(first);
  return async () => {
    await play(opening, first);
    for (;;) await play(await start(usual), usual);
  };
}

for (const begin of await Promise.all(job.tables.map(seatTable))) begin();
// Connecting the viewers can take a slow server seconds, which would use up the warm-up.
while (tally.moves < job.tables.length) await sleep(20);
for (const seconds of job.laps) {
  await sleep(seconds * 1e3);
  console.log(JSON.stringify(tally.lap()));
}
// The server's use of the machine is read while the load is still on.
await sleep(200);
process.exit();
