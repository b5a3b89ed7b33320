import type { ReactNode } from "react";
import { Loading, useTitle } from "#ui";
import styles from "./chat.module.css";

export interface PaneProps {
  /** Opens the list of threads, where there is no room for it beside the pane. */
  listButton: ReactNode;
}

interface Parts extends PaneProps {
  title: string;
  subtitle?: ReactNode;
  actions?: ReactNode;
  children: ReactNode;
}

export function Pane({ listButton, title, subtitle, actions, children }: Parts): ReactNode {
  useTitle(title);
  return (
    <div className={styles.pane} data-drop-target>
      <header className={styles.header}>
        {listButton}
        <div className={styles.titles}>
          <h1 title={title}>{title}</h1>
          {subtitle && <small className="muted">{subtitle}</small>}
        </div>
        {actions}
      </header>
      {children}
    </div>
  );
}

export function LoadingPane({ listButton }: PaneProps): ReactNode {
  return (
    <Pane listButton={listButton} title="Chat">
      <div className={styles.body}>
        <Loading />
      </div>
    </Pane>
  );
}
