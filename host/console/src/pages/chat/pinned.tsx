import { type Conversation, planSteps } from "@tenon/client";
import { ListChecks } from "lucide-react";
import type { ReactNode } from "react";
import { Badge } from "#ui";
import styles from "./chat.module.css";
import { Fold } from "./timeline/fold.tsx";
import { progressOf, Steps } from "./timeline/plan.tsx";

/** What stays in sight during a run: its plan, and the messages that wait for it. */
export function Pinned({ plan, queued }: Pick<Conversation, "plan" | "queued">): ReactNode {
  const steps = planSteps(plan?.data);
  const current = steps?.find(({ status }) => status === "in_progress");
  return (
    <div className={styles.pinned}>
      {steps && (
        <Fold name="plan" icon={<ListChecks />} title={progressOf(steps)} hint={current?.title}>
          <Steps steps={steps} />
        </Fold>
      )}
      {queued.map(({ id, mode, message }) => (
        <div key={id} className={styles.queued}>
          <Badge>{mode === "steer" ? "Steering" : "Queued"}</Badge>
          <span>
            {message.parts
              .map((part) => ("text" in part ? part.text : (part.name ?? "")))
              .join(" · ")}
          </span>
        </div>
      ))}
    </div>
  );
}
