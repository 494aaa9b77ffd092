// Preloaded into servers that would listen on every interface. It keeps them on loopback and prints
// the port, so that a test can ask for any free one.
const dns = require("node:dns");
const { Server } = require("node:net");

const address = "127.0.0.1";
const { listen } = Server.prototype;
const { lookup } = dns;

Server.prototype.listen = function (port, ...rest) {
  this.once("listening", () => console.error(`loopback port ${this.address().port}`));
  // Naming a host makes listen wait for a lookup, and some callers read the port at once.
  dns.lookup = (_, ...args) => (args[0].all ? args.at(-1)(null, [{ address, family: 4 }]) : args.at(-1)(null, address, 4));
  try {
    return listen.call(this, Number(port), address, ...rest.filter((arg) => typeof arg === "function"));
  } finally {
    dns.lookup = lookup;
  }
};
