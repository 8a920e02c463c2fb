// Keep-alive HTTP/1.1 on bare sockets: node:http costs about as much as the fastest server here.
// Every reply is ASCII, so a character is a byte.

import net from "node:net";

function connect({ hostname, port }) {
  return net.connect({ host: hostname, port: port || 80, noDelay: true }).setEncoding("latin1");
}

function head(method, path, { host }, token) {
  const authorization = token ? `authorization: Bearer ${token}\r\n` : "";
  return `${method} ${path} HTTP/1.1\r\nhost: ${host}\r\n${authorization}`;
}

function requireSuccess(path, reply) {
  if (!/^HTTP\/1.1 20[014]/.test(reply)) throw new Error(`${path} answered ${reply}`);
}

export class Origin {
  #url;
  #idle = [];

  constructor(url) {
    this.#url = new URL(url);
  }

  /** Resolves to the reply's text. A refusal or a lost connection ends the process. */
  post(path, body, token, headers = "") {
    const json = JSON.stringify(body);
    const content = `content-type: application/json\r\ncontent-length: ${json.length}\r\n\r\n`;
    const connection = this.#idle.pop() ?? this.#open();
    connection.socket.write(head("POST", path, this.#url, token) + headers + content + json);
    return new Promise((resolve) => Object.assign(connection, { path, resolve }));
  }

  #open() {
    const connection = { socket: connect(this.#url) };
    let unread = "";
    connection.socket.on("data", (text) => {
      unread += text;
      const start = unread.indexOf("\r\n\r\n") + 4;
      const length = Number(/content-length: (\d+)/i.exec(unread)?.[1] ?? 0);
      if (start < 4 || unread.length < start + length) return;
      requireSuccess(connection.path, unread);
      connection.resolve(unread.slice(start));
      unread = "";
      this.#idle.push(connection);
    });
    connection.socket.on("end", () => {
      if (!this.#idle.includes(connection)) throw new Error(`${connection.path} got no answer`);
      this.#idle = this.#idle.filter((other) => other !== connection);
    });
    return connection;
  }

  /** Calls `hear` with the data of each server-sent event. Returns the socket. */
  stream(path, token, hear) {
    const socket = connect(this.#url);
    socket.write(`${head("GET", path, this.#url, token)}\r\n`);
    let [chunks, events, opened] = ["", "", false];
    return socket.on("data", (text) => {
      let end;
      chunks += text;
      if (!opened) {
        if ((end = chunks.indexOf("\r\n\r\n")) < 0) return;
        requireSuccess(path, chunks);
        [chunks, opened] = [chunks.slice(end + 4), true];
      }
      while ((end = chunks.indexOf("\r\n")) >= 0) {
        const stop = end + 2 + parseInt(chunks, 16);
        if (chunks.length < stop + 2) break;
        events += chunks.slice(end + 2, stop);
        chunks = chunks.slice(stop + 2);
      }
      while ((end = events.indexOf("\n\n")) >= 0) {
        const data = events.lastIndexOf("\ndata: ", end);
        if (data >= 0) hear(events.slice(data + 7, end));
        events = events.slice(end + 2);
      }
    });
  }
}
