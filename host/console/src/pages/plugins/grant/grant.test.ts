import fc from "fast-check";
import { expect, test } from "vitest";
import { changeTo, covers, whole } from "./change.ts";
import { givesFullControl, legible } from "./commands.ts";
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
    sandboxes: ["docker", "linux"],
    events: ["ledger:moved"],
    commands: { start: "bwrap -- {command}" },
  });
  expect(grantOf(manifest, draftOf(manifest, granted))).toEqual(granted);
});

test("a wider grant is sent as an addition, and a narrower one whole, with its pin", () => {
  const enabled = { grant: { hosts: ["localhost"] }, pinned: true, digest: "sha256:ab" };
  expect(changeTo(enabled, whole({ hosts: ["localhost", "a.example"] }))).toEqual({
    grant: {
      hosts: ["a.example"],
      tools: [],
      models: [],
      sandboxes: [],
      events: [],
      only: [],
      config: {},
      secrets: {},
      commands: {},
    },
  });
  expect(changeTo(enabled, whole())).toEqual({ grant: whole(), reset: true, pin: "sha256:ab" });
});

test("sandboxes and commands are added, reordered and taken away", () => {
  const grant = { sandboxes: ["docker", "linux"], commands: { list: "ls" } };
  const change = (some: object): unknown =>
    changeTo({ grant, pinned: false, digest: "sha256:ab" }, whole({ ...grant, ...some }));
  expect(change({ sandboxes: ["docker", "linux", "js"], commands: { list: "ls -l" } })).toEqual({
    grant: expect.objectContaining({ sandboxes: ["js"], commands: { list: "ls -l" } }) as unknown,
  });
  for (const some of [{ sandboxes: ["linux", "docker"] }, { sandboxes: [] }, { commands: {} }])
    expect(change(some)).toMatchObject({ reset: true, grant: { ...grant, ...some } });
});

test("a sandbox that is asked for is ticked, and a command waits for a yes", () => {
  const capabilities = {
    sandboxes: { names: ["js"], reason: "" },
    process: { commands: { list: "ls" }, reason: "" },
  };
  expect(draftOf({ ...manifest, capabilities }).grant).toEqual(whole({ sandboxes: ["js"] }));
});

test("events that are asked for are ticked, and outlast a narrowing of the rest", () => {
  const events = ["host:run.finished"];
  const capabilities = { events: { names: events, reason: "" } };
  expect(draftOf({ ...manifest, capabilities }).grant).toEqual(whole({ events }));
  const enabled = { grant: { events, models: ["*"] }, pinned: false, digest: "sha256:ab" };
  const change = (some: object): unknown => changeTo(enabled, whole({ ...enabled.grant, ...some }));
  expect(change({ models: [] })).toMatchObject({ reset: true, grant: { events } });
  expect(change({ events: [] })).toMatchObject({ reset: true, grant: { events: [] } });
  expect(change({ events: [...events, "a:b"] })).toMatchObject({ grant: { events: ["a:b"] } });
});

test("a socket and free arguments give full control", () => {
  const free = ["unix:/run/docker.sock", "adb {any}", "adb -s {word} {ANY}"];
  const fixed = ["ls", "bwrap -- {command}", "echo unix:/a"];
  expect([...free, ...fixed].filter(givesFullControl)).toEqual(free);
});

test("no character of a command is hidden", () => {
  expect(legible("ls \u202e-l\u200b é")).toBe("ls \\u{202e}-l\\u{200b} é");
});

test("writing covers reading, and not the other way round", () => {
  expect(covers({ files: "write" }, { files: "read" })).toBe(true);
  expect(covers({ files: "read" }, { files: "write" })).toBe(false);
});
