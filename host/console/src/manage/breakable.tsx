import type { ReactNode } from "react";
import styles from "./manage.module.css";

/** Text that may be one long word, which would push a table's last columns out of sight. */
export function Breakable({ children }: { children: ReactNode }): ReactNode {
  return <span className={styles.breakable}>{children}</span>;
}
