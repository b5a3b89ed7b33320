const figures = (value: number): string =>
  value.toLocaleString("en", { maximumFractionDigits: value < 10 ? 1 : 0 });

export function count(value: number): string {
  return value.toLocaleString("en");
}

/** "1 tool", "2 tools". */
export function plural(value: number, one: string, many = `${one}s`): string {
  return `${count(value)} ${value === 1 ? one : many}`;
}

export function size(bytes: number): string {
  const units = ["B", "KiB", "MiB", "GiB", "TiB", "PiB"];
  const power = Math.min(Math.floor(Math.log2(Math.max(bytes, 1)) / 10), units.length - 1);
  return `${figures(bytes / 1024 ** power)} ${units[power]}`;
}

export function duration(milliseconds: number): string {
  if (milliseconds === 0) return "0 ms";
  if (milliseconds < 1) return `${figures(milliseconds * 1000)} µs`;
  if (milliseconds < 1000) return `${figures(milliseconds)} ms`;
  if (milliseconds < 120_000) return `${figures(milliseconds / 1000)} s`;
  if (milliseconds < 7_200_000) return `${figures(milliseconds / 60_000)} min`;
  return `${figures(milliseconds / 3_600_000)} h`;
}

/** One request may cost a fraction of a cent, which is not shown as nothing. */
export function money(dollars: number): string {
  const digits = dollars > 0 && dollars < 0.1 ? { maximumSignificantDigits: 2 } : {};
  return dollars.toLocaleString("en", { style: "currency", currency: "USD", ...digits });
}

/** `URL.parse`, which is newer than the browsers that the console is built for. */
export function urlOf(text?: string | null): URL | undefined {
  return text && URL.canParse(text) ? new URL(text) : undefined;
}
