export type Scalar = string | number | boolean;
export type Parameters = Record<string, Scalar | null | undefined>;

/** A route's path and query, with each value kept inside its own place. */
export function address(route: string, path: Parameters = {}, query: Parameters = {}): string {
  const filled = route.replace(/\{(\w+)\}/g, (_, name: string) => {
    const value = String(path[name] ?? "");
    // OpenAPI has no mark for a parameter that spans slashes, and only a file's path does.
    const segments = name === "path" ? value.split("/").filter(Boolean) : [value];
    // `fetch` resolves dots, even encoded ones, and the request would reach another route.
    if (!segments[0] || segments.includes(".") || segments.includes("..")) {
      throw new TypeError(`${JSON.stringify(value)} is not a valid ${name}`);
    }
    return segments.map(encodeURIComponent).join("/");
  });
  const given = Object.entries(query).filter(([, value]) => value !== undefined && value !== null);
  const search = new URLSearchParams(given.map(([name, value]) => [name, String(value)]));
  return given.length > 0 ? `${filled}?${search.toString()}` : filled;
}
