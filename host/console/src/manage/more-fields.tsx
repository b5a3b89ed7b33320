import { ChevronRight } from "lucide-react";
import type { ReactNode } from "react";
import { Stack } from "#ui";
import styles from "./manage.module.css";

/** Fields that most people never need. */
export function MoreFields({ label, children }: { label: string; children: ReactNode }): ReactNode {
  return (
    // A browser does not send a form with an invalid field, and cannot point at one that is hidden.
    <details className={styles.more} onInvalid={(event) => (event.currentTarget.open = true)}>
      <summary>
        <ChevronRight />
        {label}
      </summary>
      <Stack>{children}</Stack>
    </details>
  );
}
