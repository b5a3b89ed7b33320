/**
 * Blames the caller, for arguments that the schema allows and the tool does not. The host answers
 * `invalid_arguments` in place of `tool_failed`, also when this is the `cause` of what is thrown.
 */
export class InvalidArguments extends Error {
  override readonly name = "InvalidArguments";
}

/** `failure` of `tenon:tool`. */
export interface Failure {
  message: string;
  invalidArguments: boolean;
}

export function failure(thrown: unknown): Failure {
  const chain = causes(thrown);
  return {
    message: chain.map(describe).join(": "),
    invalidArguments: chain.some((error) => error instanceof InvalidArguments),
  };
}

/** What was thrown, then its cause, and so on. */
export function causes(thrown: unknown): unknown[] {
  const chain = new Set([thrown]);
  // The loop visits what it adds, and a set ends a cycle.
  for (const error of chain) {
    if (error instanceof Error && error.cause !== undefined) chain.add(error.cause);
  }
  return [...chain];
}

function describe(thrown: unknown): string {
  if (thrown instanceof Error) return thrown.message || thrown.name;
  try {
    return typeof thrown === "object" ? JSON.stringify(thrown) : String(thrown);
  } catch {
    return "a value that is not an Error was thrown";
  }
}
