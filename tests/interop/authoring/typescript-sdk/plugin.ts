import { Bucket, config, InvalidArguments, log, progress, Reply, tools } from "tenon-plugin";
import { parse } from "yaml";

interface Item {
  /**
   * In cents.
   * @integer
   * @minimum 0
   */
  price: number;
  size?: "small" | "large";
}

/**
 * Adds up prices.
 * @readOnly
 */
export function total({ items, tip = 0 }: { items: Item[]; tip?: number }): { cents: number } {
  if (items.length === 0) {
    throw new Error("cannot add up", { cause: new InvalidArguments("nothing was bought") });
  }
  return { cents: items.reduce((sum, item) => sum + item.price, tip) };
}

interface Tree {
  at: [number, string?];
  flags?: Record<string, boolean | null>;
  children: Tree[];
}

/**
 * Gives a tree back.
 * @idempotent
 */
export const mirror = async (tree: Tree) => tree;

/** Reads YAML, with a package from npm. */
export function yaml({ text }: { text: string }): unknown {
  return parse(text);
}

/** Fails. */
export async function crash(): Promise<void> {
  await new Promise((resolve) => setTimeout(resolve, 1));
  throw new RangeError("out of cheese");
}

/** Posts to a URL, with the secret if there is one. */
export async function post({ url, times = 1 }: { url: string; times?: number }) {
  const headers = { authorization: `Bearer ${config.get("API_KEY")}` };
  const response = await fetch(url, { method: "POST", headers, body: "ping".repeat(times) });
  return { status: response.status, body: await response.text(), sent: headers.authorization };
}

/** Reads a setting. */
export function setting({ key }: { key: string }): [string, string | undefined] {
  return [config.require(key), config.all()[key]];
}

const bucket = new Bucket("notes");

/** Uses each method of a bucket. */
export function store() {
  bucket.setMany(Object.entries({ a: "é", b: Uint8Array.of(1), c: "", d: "" }));
  bucket.setJson("json", { n: [1] });
  bucket.delete("c");
  bucket.deleteMany(["d"]);
  return {
    visits: bucket.increment("visits"),
    bytes: bucket.get("b") instanceof Uint8Array,
    keys: bucket.keys(),
    read: [bucket.getText("a"), bucket.getJson("json"), bucket.getText("c"), bucket.has("b")],
    many: [...bucket.getMany(["b", "c"])].map(([key, bytes]) => ({ key, bytes: [...bytes] })),
  };
}

/** Logs, and reports progress. */
export function work(): void {
  log.warn("careful");
  console.log("printed");
  progress.report(1, 2, "half");
}

/** Calls another tool. */
export function relay({ tool }: { tool: string }): unknown {
  try {
    return tools.call(tool, { items: [{ price: 7 }] });
  } catch (error) {
    if (error instanceof tools.CallError) return error.code;
    throw error;
  }
}

/** Draws a dot. */
export function draw(): Reply<number> {
  return new Reply(1).text("a dot").media("image/png", Uint8Array.of(1, 2, 3), "dot.png");
}

/** Gives what must not be frozen at build time. */
export function fresh() {
  return { now: Date.now(), random: Math.random(), id: crypto.randomUUID() };
}
