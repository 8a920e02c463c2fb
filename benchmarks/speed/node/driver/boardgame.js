// boardgame.io's protocol: its lobby over HTTP, then socket.io packets on a WebSocket per seat.

import WebSocket from "ws";

import { legalMoves } from "../peer/rules.js";
import { Origin } from "./http.js";

const CONNECT = "40/snoozer,";
const EVENT = "42/snoozer,";

export class Boardgame {
  constructor([url]) {
    this.lobby = new Origin(url);
    this.address = `${url.replace("http", "ws")}/socket.io/?EIO=4&transport=websocket`;
  }

  table() {
    return { newGame: (target) => newGame(this.lobby, this.address, target) };
  }
}

async function newGame(lobby, address, target) {
  const ask = async (path, body) => JSON.parse(await lobby.post(`/games/snoozer/${path}`, body));
  const { matchID } = await ask("create", { numPlayers: 4, setupData: { target } });
  const seats = [];
  for (const playerName of ["North", "East", "South", "West"]) {
    const { playerID, playerCredentials } = await ask(`${matchID}/join`, { playerName });
    seats.push({ playerID, credentials: playerCredentials });
  }
  const emit = (seat, ...message) => seats[seat].socket.send(EVENT + JSON.stringify(message));

  return {
    move(seat, [type, ...args]) {
      const { playerID, credentials, version } = seats[seat];
      const action = { type: "MAKE_MOVE", payload: { type, args, playerID, credentials } };
      emit(seat, "update", action, version, matchID, playerID);
    },
    watch(seat, hear) {
      const me = seats[seat];
      const show = ({ _stateID: version, G, ctx }) => {
        if (version === me.version) throw new Error(`${matchID} refused a move`);
        me.version = version;
        const over = ctx.gameover !== undefined;
        hear({ version, legal: !over && G.turn === seat ? legalMoves(G) : [], over });
      };
      me.socket = new WebSocket(address, { perMessageDeflate: false }).on("message", (bytes) => {
        const packet = bytes.toString();
        if (packet.startsWith(EVENT)) {
          const [kind, , news] = JSON.parse(packet.slice(EVENT.length));
          if (kind === "update") show(news);
          if (kind === "sync") show(news.state);
        } else if (packet.startsWith(CONNECT)) {
          emit(seat, "sync", matchID, me.playerID, me.credentials);
        } else if (packet.startsWith("0")) me.socket.send(CONNECT);
        else if (packet === "2") me.socket.send("3"); // Ping and pong.
        else throw new Error(`Unexpected packet: ${packet}`);
      });
      return () => me.socket.close();
    },
  };
}
