import type { Entry, Schemas } from "@tenon/client";
import { RotateCcw, ScrollText } from "lucide-react";
import { memo, type ReactNode } from "react";
import { Button, Notice, Sentence, useAction } from "#ui";
import { describeStatus } from "../run.ts";
import { Fold } from "./fold.tsx";
import { Markdown } from "./markdown.tsx";
import { AssistantMessage, UserMessage } from "./message.tsx";
import { Note } from "./note.tsx";
import styles from "./rows.module.css";
import { useThreadScope } from "./scope.ts";

interface RowProps {
  entry: Entry;
  /** It is the end of the thread's last run, which can be tried again. */
  isLastRun: boolean;
}

export const EntryRow = memo(function EntryRow({ entry, isLastRun }: RowProps): ReactNode {
  switch (entry.type) {
    case "message":
      return entry.message.role === "user" ? (
        <UserMessage message={entry.message} />
      ) : (
        <AssistantMessage entry={entry} />
      );
    case "note":
      return <Note note={entry} />;
    case "summary":
      return (
        <Fold name={entry.id} icon={<ScrollText />} title="Earlier messages were summarised">
          <Markdown text={entry.text} />
        </Fold>
      );
    case "run_ended":
      return <RunEnd run={entry.run} isLast={isLastRun} />;
  }
});

function RunEnd({ run, isLast }: { run: Schemas["Run"]; isLast: boolean }): ReactNode {
  const scope = useThreadScope();
  const retry = useAction(() => scope.retry());
  const action = isLast && scope.mayWrite && (
    <Button small icon={RotateCcw} isPending={retry.isPending} onPress={() => retry.mutate()}>
      {run.error ? "Retry" : "Continue"}
    </Button>
  );
  if (!run.error) {
    return (
      <div className={styles.divider}>
        {describeStatus(run.status)}
        {action}
      </div>
    );
  }
  // A failure in the past is no alert, which would be read out each time it scrolls into sight.
  return (
    <Notice tone={isLast ? "danger" : "neutral"} title={describeStatus(run.status)} action={action}>
      <Sentence text={run.error.message} />
    </Notice>
  );
}
