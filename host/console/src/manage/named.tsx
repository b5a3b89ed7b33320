import type { ReactNode } from "react";
import { Row } from "#ui";
import styles from "./manage.module.css";

interface NamedProps {
  name: ReactNode;
  badge?: ReactNode;
  /** A quiet second line. */
  children?: ReactNode;
}

/** The cell that says what a row is. */
export function Named({ name, badge, children }: NamedProps): ReactNode {
  return (
    <>
      <Row>
        <span className={styles.name}>{name}</span>
        {badge}
      </Row>
      {children && <div className={styles.detail}>{children}</div>}
    </>
  );
}
