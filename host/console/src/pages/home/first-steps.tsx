import { Check } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useRights } from "#host";
import { Button, LinkButton, Muted, plural } from "#ui";
import { ConsentDialog } from "../plugins/grant/consent-dialog.tsx";
import styles from "./home.module.css";
import type { Progress } from "./progress.ts";

interface Step {
  title: string;
  why: string;
  /** What is so, once the step is done. */
  done: string | false;
  action: (variant: "primary" | "secondary") => ReactNode;
}

export function FirstSteps({
  progress: { tools, hasCalled, hasModel, threads },
}: {
  progress: Progress;
}): ReactNode {
  const can = useRights();
  const [isEnabling, setEnabling] = useState(false);
  const forAdmins = <Muted>Ask an admin</Muted>;
  const steps: Step[] = [
    {
      title: "Enable a plugin",
      why: "Plugins bring tools, and can touch only what you grant them. The built-in one that tells the time needs nothing.",
      done: tools.length > 0 && `This workspace has ${plural(tools.length, "tool")}.`,
      action: (variant) =>
        can.manage ? (
          <Button variant={variant} onPress={() => setEnabling(true)}>
            Enable time
          </Button>
        ) : (
          forAdmins
        ),
    },
    {
      title: "Call a tool",
      why: "The playground makes a form from the tool's schema, and shows what a model would get back.",
      done: hasCalled && "Each call is recorded in Activity.",
      action: (variant) =>
        tools.length > 0 && (
          <LinkButton
            variant={variant}
            href={tools.includes("time_now") ? "/playground?tool=time_now" : "/playground"}
          >
            Open the playground
          </LinkButton>
        ),
    },
    {
      title: "Add a model",
      why: "Use a vendor's key, or a server of your own. The host keeps the key, and counts what is spent.",
      done: hasModel && "Agents and OpenAI clients can use it.",
      action: (variant) =>
        can.manage ? (
          <LinkButton variant={variant} href="/models?add=1">
            Add a model
          </LinkButton>
        ) : (
          forAdmins
        ),
    },
    {
      title: "Chat with an agent",
      why: "Tell the built-in builder what you need, and it makes an agent that has the right tools.",
      done: threads.length > 0 && "Your threads are in Chat.",
      action: (variant) =>
        hasModel && (
          <LinkButton variant={variant} href="/chat?agent=builder">
            Start a chat
          </LinkButton>
        ),
    },
  ];
  const next = steps.find((step) => !step.done);
  return (
    <>
      <ol className={styles.steps}>
        {steps.map((step, at) => (
          <li
            key={step.title}
            aria-current={step === next ? "step" : undefined}
            data-done={Boolean(step.done)}
          >
            <span className={styles.mark}>
              {step.done ? <Check role="img" aria-label="Done" /> : at + 1}
            </span>
            <div>
              <h3>{step.title}</h3>
              <p className="muted">{step.done || step.why}</p>
            </div>
            {!step.done && step.action(step === next ? "primary" : "secondary")}
          </li>
        ))}
      </ol>
      {isEnabling && <ConsentDialog plugin="time" onClose={() => setEnabling(false)} />}
    </>
  );
}
