// The world `plain`, for jco.

import { get } from "wasi:config/store@0.2.0-rc.1";

type Size = "small" | "extra-large";
type Item = { name: string; size: Size; unitCents: bigint; quantity?: number };
type Bill = { names: string[]; totalCents: bigint };

let calls = 0;

export const orders = {
  // What a function throws becomes the `err` of its result, unless it is an `Error`.
  total(items: Item[]): Bill {
    if (items.length === 0) throw { tag: "empty" };
    const bill: Bill = { names: [], totalCents: 0n };
    for (const { name, unitCents, quantity } of items) {
      if (bill.names.includes(name)) throw { tag: "duplicate", val: name };
      bill.names.push(name);
      bill.totalCents += unitCents * BigInt(quantity ?? 1);
    }
    return bill;
  },

  find(items: Item[], size: Size): Item | undefined {
    return items.find((item) => item.size === size);
  },
};

export function reverse(data: Uint8Array): Uint8Array {
  return data.toReversed();
}

export function announce(news: string): void {
  console.log(`out: ${news}`);
  console.error(`err: ${news}`);
}

export function visits(): number {
  calls += 1;
  return calls;
}

export function crash(): void {
  throw new Error("nothing catches this");
}

export function setting(key: string): string | undefined {
  return get(key);
}
