/** Events as the host writes them, for the tests of what folds them. */

import type { EventOf, Schemas } from "../src/index.ts";

export const at = "2027-01-01T00:00:00Z";

export function message(
  id: number,
  role: Schemas["Author"],
  ...parts: Schemas["Piece"][]
): EventOf<"message"> {
  return { id, at, type: "message", message: { id, at, role, parts } };
}
