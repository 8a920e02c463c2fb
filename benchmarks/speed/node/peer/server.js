// boardgame.io serving Snoozer on loopback. It takes its port and database as `tailcut serve` does.

import { PostgresStore } from "bgio-postgres";
import { INVALID_MOVE } from "boardgame.io/dist/cjs/core.js";
import { Origins, Server } from "boardgame.io/dist/cjs/server.js";

import * as rules from "./rules.js";

const faceDown = (cards) => cards.map(() => "??");

const snoozer = {
  name: "snoozer",
  minPlayers: 4,
  maxPlayers: 4,
  // Nobody may take a card back, and the undo stack would only make each stored state larger.
  disableUndo: true,
  setup: ({ random }, { target }) => ({
    target,
    totals: [0, 0],
    ...rules.dealt(random.Die(4) - 1, random.Shuffle(rules.PACK)),
  }),
  turn: { maxMoves: 1, order: { first: ({ G }) => G.turn, next: ({ G }) => G.turn } },
  moves: {
    pass({ G }) {
      if (G.phase !== "bid" || !rules.mayPass(G)) return INVALID_MOVE;
      rules.speak(G, null);
    },
    bid({ G }, points) {
      if (G.phase !== "bid" || !rules.mayBid(G, points)) return INVALID_MOVE;
      rules.speak(G, points);
    },
    callTrump({ G }, suit) {
      if (G.phase !== "trump" || !rules.callable(G).includes(suit)) return INVALID_MOVE;
      Object.assign(G, { phase: "play", trump: suit });
    },
    play({ G, random }, card) {
      if (G.phase !== "play" || !rules.playable(G).includes(card)) return INVALID_MOVE;
      if (rules.play(G, card)) rules.scoreAndDeal(G, random.Shuffle(rules.PACK));
    },
  },
  endIf({ G }) {
    const best = Math.max(...G.totals);
    if (best >= G.target) return { winners: [0, 1, 2, 3].filter((s) => G.totals[s % 2] === best) };
  },
  playerView: ({ G, playerID }) => ({
    ...G,
    hands: G.hands.map((hand, seat) => (String(seat) === playerID ? hand : faceDown(hand))),
    stock: G.stock.length,
  }),
};

const { TAILCUT_DATABASE: database, TAILCUT_PORT: port } = process.env;
const db =
  database === "memory"
    ? undefined
    : new PostgresStore(database, { logging: false, pool: { max: 20 } });
const server = Server({ games: [snoozer], origins: [Origins.LOCALHOST], db });
server.router.get("/health/ready", (ctx) => (ctx.status = 200));
const { appServer } = await server.run({ port: { host: "127.0.0.1", port: Number(port) } });
// Otherwise it may close an idle connection just as the lobby reuses it.
appServer.keepAliveTimeout = 0;
