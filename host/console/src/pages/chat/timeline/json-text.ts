/** Characters that draw nothing, or that reorder the text around them. */
const UNSEEN = /[\u007f-\u009f\p{Default_Ignorable_Code_Point}\p{Cf}\p{Zl}\p{Zp}]/gu;

/** Writes unseen characters as JSON's escapes, so that what is read is what is there. */
export function reveal(json: string): string {
  const escapeUnit = (unit: string): string =>
    `\\u${unit.charCodeAt(0).toString(16).padStart(4, "0")}`;
  return json.replace(UNSEEN, (found) => found.split("").map(escapeUnit).join(""));
}

/** Indented, unless it is no JSON, or holds a number that JavaScript would round. */
export function indented(json: string): string | undefined {
  let isExact = true;
  try {
    const value: unknown = JSON.parse(json, (_, inner: unknown) => {
      isExact &&= typeof inner !== "number" || Math.abs(inner) <= Number.MAX_SAFE_INTEGER;
      return inner;
    });
    return isExact ? JSON.stringify(value, null, 2) : undefined;
  } catch {
    return undefined;
  }
}

const LONGEST_GLIMPSE = 200;

/** A call's arguments on one line, with none of JSON's punctuation around them. */
export function glimpse(json: string): string {
  const field = ([name, value]: [string, unknown]): string =>
    `${name}: ${typeof value === "string" ? value : JSON.stringify(value)}`;
  let line = json;
  try {
    line = Object.entries(JSON.parse(json) as object)
      .map(field)
      .join(", ");
  } catch {
    // A model may write what is no JSON, and that is shown as it is.
  }
  return reveal(line.slice(0, LONGEST_GLIMPSE));
}
