import type { LucideIcon } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "#ui";
import styles from "./card.module.css";

interface CardProps {
  icon: LucideIcon;
  tone: Tone;
  title: ReactNode;
  /** The run stands still until someone acts on it. */
  isWaiting?: boolean;
  children: ReactNode;
}

export function Card({ icon: Icon, tone, title, isWaiting, children }: CardProps): ReactNode {
  return (
    <div className={styles.card} data-tone={tone} data-waiting={isWaiting || undefined}>
      <header>
        <Icon />
        {title}
      </header>
      {children}
    </div>
  );
}
