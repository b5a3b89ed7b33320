import ipaddr from "ipaddr.js";
import { urlOf } from "../../../ui/format.ts";

/** Whether a host pattern names the host's own machine or network. This only marks it: the host decides. */
export function isPrivate(pattern: string): boolean {
  const [, bracketed, plain] = /^\[(.+)\](?::\d+)?$|^([^:]+):\d+$/.exec(pattern) ?? [];
  const name = (bracketed ?? plain ?? pattern).toLowerCase();
  if (name === "localhost") return true;
  const isSpecial = (address: { range: () => string }): boolean => address.range() !== "unicast";
  if (ipaddr.isValid(name)) return isSpecial(ipaddr.parse(name));
  if (!ipaddr.isValidCIDR(name)) return false;
  const [first, prefix] = ipaddr.parseCIDR(name);
  // A range wider than a /8 can begin in public space and still take in a private one.
  return isSpecial(first) || prefix < 8;
}

/** The one host that a URL, or a host with or without a port, stands for. */
export function hostOf(address: string): string | undefined {
  const text = address.trim();
  const hasScheme = text.includes("://");
  // A scheme with no usual port keeps any port that is written.
  const url = urlOf(hasScheme ? text : `any://${text}`);
  const name = urlOf(`http://${url?.hostname ?? ""}`)?.hostname;
  if (!url || !name || !/^([\w-]+\.)*[\w-]+$|^\[.+\]$/.test(name)) return undefined;
  const port = url.port || { "http:": "80", "https:": "443" }[url.protocol];
  return port ? `${name}:${port}` : name;
}
