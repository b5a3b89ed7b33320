import { ChevronRight } from "lucide-react";
import { type ReactNode, useState } from "react";
import styles from "./fold.module.css";
import { useThreadScope } from "./scope.ts";

/** A row leaves the page when it is out of sight, and has to come back as it was left. */
const opened = new Set<string>();

interface FoldProps {
  /** Unique within the thread. */
  name: string | number;
  icon: ReactNode;
  title: ReactNode;
  /** A glimpse of what is inside, cut to one line. */
  hint?: string;
  status?: ReactNode;
  children: ReactNode;
}

export function Fold({ name, icon, title, hint, status, children }: FoldProps): ReactNode {
  const key = `${useThreadScope().thread.id} ${name}`;
  const [isOpen, setOpen] = useState(opened.has(key));
  const toggle = (): void => {
    if (isOpen) opened.delete(key);
    else opened.add(key);
    setOpen(!isOpen);
  };
  return (
    <div className={styles.fold}>
      <button type="button" aria-expanded={isOpen} onClick={toggle}>
        {icon}
        <span className={styles.title}>{title}</span>
        {hint && <span className={styles.hint}>{hint}</span>}
        {status}
        <ChevronRight className={styles.chevron} />
      </button>
      {isOpen && <div className={styles.body}>{children}</div>}
    </div>
  );
}
