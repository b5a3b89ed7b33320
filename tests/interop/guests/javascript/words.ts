// The world `words`, for jco.

export function count(text: string): number {
  return text.split(" ").filter((word) => word !== "").length;
}
