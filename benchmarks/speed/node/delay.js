// A proxy on loopback that holds everything back each way: node delay.js PORT TO_PORT MILLISECONDS

import net from "node:net";

const [port, target, milliseconds] = process.argv.slice(2).map(Number);

function relay(from, to) {
  from.setNoDelay();
  from.on("data", (data) => setTimeout(() => to.write(data), milliseconds));
  from.on("close", () => setTimeout(() => to.destroy(), milliseconds));
  from.on("error", () => to.destroy());
}

net
  .createServer((client) => {
    const server = net.connect(target, "127.0.0.1");
    relay(client, server);
    relay(server, client);
  })
  .listen(port, "127.0.0.1", () => console.log("listening"));
