// Each call to the host passes through here.

let hostIsThere = false;

/** A plugin's top level runs at build time, where a call to the host would trap with no line. */
export function enterCall(): void {
  hostIsThere = true;
}

export function requireHost(): void {
  if (!hostIsThere) throw new Error("only a tool can use the host: move this into the function");
}

/** The bindings throw a WIT error with no readable message, so `explain` writes one. */
export function askHost<T, Payload>(run: () => T, explain?: (payload: Payload) => Error): T {
  requireHost();
  try {
    return run();
  } catch (error) {
    // The bindings have globals of their own, so what they throw is no `instanceof Error` here.
    const { payload, message } = error as { payload?: Payload; message: string };
    throw explain && payload ? explain(payload) : new TypeError(message);
  }
}

/** A WIT variant whose cases carry at most a text. */
export interface Variant {
  tag: string;
  val?: string;
}
