// Tailcut's protocol: a POST for each move, and a stream of `game` messages for each seat.

import { Origin } from "./http.js";

export class Tailcut {
  /** With two servers, a table moves through one and listens to the other. */
  constructor(urls, moveHeaders = "") {
    this.moveHeaders = moveHeaders;
    this.origins = urls.map((url) => new Origin(url));
  }

  async table(number) {
    const { origins, moveHeaders } = this;
    const [writer, reader] = [number, number + 1].map((place) => origins[place % origins.length]);
    const tokens = [];
    for (const name of ["North", "East", "South", "West"]) {
      tokens.push(JSON.parse(await writer.post("/v1/players", { name })).token);
    }
    return { newGame: (target, seed) => newGame(writer, reader, tokens, moveHeaders, target, seed) };
  }
}

async function newGame(writer, reader, tokens, moveHeaders, target, seed) {
  const seats = ["me", "open", "open", "open"];
  const wanted = { ruleset: "snoozer", seats, options: { target }, seed };
  const path = `/v1/games/${JSON.parse(await writer.post("/v1/games", wanted, tokens[0])).id}`;
  for (const token of tokens.slice(1)) await writer.post(`${path}/join`, {}, token);
  return {
    move: (seat, action) => writer.post(`${path}/actions`, action, tokens[seat], moveHeaders),
    watch(seat, hear) {
      const socket = reader.stream(`${path}/stream?only=game`, tokens[seat], (data) => {
        const { version, legal_actions: legal, outcome } = JSON.parse(data);
        hear({ version, legal, over: outcome !== null });
      });
      return () => socket.end();
    },
  };
}
