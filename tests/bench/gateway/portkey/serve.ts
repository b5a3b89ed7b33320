// Portkey's gateway in as many workers as the argument says, since one uses a single core.
// Prints its origin once they all listen.

import cluster from "node:cluster";
import { once } from "node:events";
import { Server } from "node:http";

if (cluster.isPrimary) {
  // Workers that ask for port 0 share one port. They end when this process does.
  cluster.setupPrimary({
    args: ["--port=0", "--headless"],
    stdio: ["ignore", "ignore", "inherit", "ipc"],
  });
  cluster.on("exit", () => process.exit(1));
  const workers = Array.from({ length: Number(process.argv[2]) }, () => cluster.fork());
  const [[address]] = await Promise.all(workers.map((worker) => once(worker, "listening")));
  console.log(`http://127.0.0.1:${address.port}`);
} else {
  // The gateway has no setting for its address, and would be an open proxy on every interface.
  const listen = Server.prototype.listen;
  Server.prototype.listen = function (this: Server, port: unknown) {
    return Reflect.apply(listen, this, [port, "127.0.0.1"]);
  };
  await import(import.meta.resolve("@portkey-ai/gateway/build/start-server.js"));
}
