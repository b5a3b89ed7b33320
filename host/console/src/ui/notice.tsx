import { ConnectionError, TenonError } from "@tenon/client";
import { CircleAlert, CircleCheck, Info, TriangleAlert } from "lucide-react";
import type { ReactNode } from "react";
import type { Tone } from "./badge.tsx";
import { Sentence } from "./sentence.tsx";

const icons = {
  neutral: Info,
  accent: Info,
  success: CircleCheck,
  warning: TriangleAlert,
  danger: CircleAlert,
};

interface NoticeProps {
  tone?: Tone;
  title?: ReactNode;
  action?: ReactNode;
  children?: ReactNode;
}

export function Notice({ tone = "neutral", title, action, children }: NoticeProps): ReactNode {
  const Icon = icons[tone];
  return (
    <div className="notice" data-tone={tone} role={tone === "danger" ? "alert" : undefined}>
      <Icon />
      <div className="notice-text">
        {title && <strong>{title}</strong>}
        {children && <div>{children}</div>}
      </div>
      {action}
    </div>
  );
}

/** What went wrong, and the host's hint at the next step. */
export function ErrorNotice({ error, action }: { error: unknown; action?: ReactNode }): ReactNode {
  if (error instanceof ConnectionError) {
    return (
      <Notice tone="danger" title="The host does not answer" action={action}>
        Check that it is running, and that this device can reach it.
      </Notice>
    );
  }
  const message = error instanceof Error ? error.message : String(error);
  return (
    <Notice tone="danger" title={<Sentence text={message} />} action={action}>
      {error instanceof TenonError && error.hint && <Sentence text={error.hint} />}
    </Notice>
  );
}
