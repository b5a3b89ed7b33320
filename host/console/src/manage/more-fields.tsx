import type { ReactNode } from "react";
import { Stack } from "#ui";

/** Fields that most people never need. */
export function MoreFields({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // A browser does not send a form with an invalid field, and cannot point at one that is hidden.
    <details onInvalid={(event) => (event.currentTarget.open = true)}>
      <summary>{label}</summary>
      <Stack>{children}</Stack>
    </details>
  );
}
