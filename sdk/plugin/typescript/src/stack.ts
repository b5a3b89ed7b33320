import { causes } from "./failure.ts";

/** The `FILE:LINE` that each line of the bundle came from. The SDK's own lines have none. */
export type Origins = readonly (string | null)[];

/** An error and its causes, with their frames in the author's files in place of the bundle. */
export function trace(thrown: unknown, origins: Origins): string {
  const errors = causes(thrown).filter((error) => error instanceof Error);
  return errors.map((error) => [error, ...frames(error, origins)].join("\n")).join("\nCaused by ");
}

function frames(error: Error, origins: Origins): string[] {
  const found = (error.stack ?? "").matchAll(/^(.*)@.*bundle\.js:(\d+):\d+$/gm);
  return [...found].flatMap(([, name, line]) => {
    const origin = origins[Number(line) - 1];
    return origin
      ? [`    at ${name?.replace("async*", "async ") || "<anonymous>"} (${origin})`]
      : [];
  });
}
