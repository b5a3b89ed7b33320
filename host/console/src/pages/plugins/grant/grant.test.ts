import fc from "fast-check";
import { expect, test } from "vitest";
import { changeTo, covers, whole } from "./change.ts";
import { draftOf, grantOf, type Manifest } from "./draft.ts";
import { hostOf, isPrivate } from "./hosts.ts";

const manifest: Manifest = {
  name: "search",
  version: "1.0.0",
  config: { url: {} },
  // biome-ignore lint/suspicious/noTemplateCurlyInString: a manifest writes it so
  capabilities: { network: { hosts: ["${config.url}", "localhost"], reason: "" } },
};

test.each([
  ["https://Example.com/mcp", "example.com:443"],
  ["example.com:443", "example.com:443"],
  ["example.com", "example.com"],
  ["http://[::1]:8080", "[::1]:8080"],
  ["https://*.example.com", undefined],
  ["*", undefined],
  ["", undefined],
])("%j stands for the host %j", (address, host) => {
  expect(hostOf(address)).toBe(host);
});

test("no address stands for more than one host", () => {
  const address = fc.array(
    fc.constantFrom("http://", "*", ".", "a", "1", ":", "/", "%2a", "@", "[", "]"),
  );
  const property = fc.property(address, (parts) => {
    expect(hostOf(parts.join("")) ?? "").not.toMatch(/[*/]/);
  });
  fc.assert(property, { seed: 1, numRuns: 2000 });
});

test("private addresses are told from public ones", () => {
  const privileged = [
    "localhost:80",
    "127.0.0.1",
    "10.0.0.0/8:443",
    "[::1]:80",
    "::1",
    "0.0.0.0/0",
  ];
  const ordinary = ["*", "*:443", "example.com", "8.8.8.8:53", "*.localhost.example"];
  expect([...privileged, ...ordinary].filter(isPrivate)).toEqual(privileged);
});

test("a host follows its setting, and a privileged one waits for a yes", () => {
  const draft = draftOf(manifest);
  draft.grant.config = { url: "https://example.com" };
  expect(grantOf(manifest, draft).hosts).toEqual(["example.com:443"]);
});

test("opening a grant and saving it changes nothing", () => {
  const granted = whole({
    hosts: ["localhost", "a.example"],
    config: { url: "https://refused.example" },
  });
  expect(grantOf(manifest, draftOf(manifest, granted))).toEqual(granted);
});

test("a wider grant is sent as an addition, and a narrower one whole, with its pin", () => {
  const enabled = { grant: { hosts: ["localhost"] }, pinned: true, digest: "sha256:ab" };
  expect(changeTo(enabled, whole({ hosts: ["localhost", "a.example"] }))).toEqual({
    grant: { hosts: ["a.example"], tools: [], models: [], only: [], config: {}, secrets: {} },
  });
  expect(changeTo(enabled, whole())).toEqual({ grant: whole(), reset: true, pin: "sha256:ab" });
});

test("writing covers reading, and not the other way round", () => {
  expect(covers({ files: "write" }, { files: "read" })).toBe(true);
  expect(covers({ files: "read" }, { files: "write" })).toBe(false);
});
