import type { ReactNode } from "react";
import { Muted } from "#ui";

const MOST = 6;

/** The first few of a list, for a table's cell. */
export function Names({ names, none }: { names: readonly string[]; none?: string }): ReactNode {
  if (names.length === 0) return none && <Muted>{none}</Muted>;
  return (
    <span title={names.join(", ")}>
      {names.slice(0, MOST).join(", ")}
      {names.length > MOST && <Muted> and {names.length - MOST} more</Muted>}
    </span>
  );
}
