// Loaded before server-everything, which would listen on every interface. It gets a free port on
// loopback instead, and prints nothing but its origin.

import { Server } from "node:http";
import type { AddressInfo } from "node:net";

const listen: (options: object, ready: () => void) => Server = Server.prototype.listen;

Server.prototype.listen = function (this: Server) {
  return listen.call(this, { host: "127.0.0.1", port: 0 }, () => {
    process.stdout.write(`http://127.0.0.1:${(this.address() as AddressInfo).port}\n`);
  });
};
console.log = () => {};
