import type { EventOf, ToolCall } from "@tenon/client";
import { CornerDownRight, MessageCircleQuestionMark } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useAction } from "#ui";
import { Card } from "./card.tsx";
import { Files } from "./files.tsx";
import { Markdown } from "./markdown.tsx";
import styles from "./question.module.css";
import { useThreadScope } from "./scope.ts";

interface QuestionProps {
  question: EventOf<"question">;
  /** The answer is its result. */
  call: ToolCall;
}

export function Question({ question, call: { result, files } }: QuestionProps): ReactNode {
  const { send, mayAnswer } = useThreadScope();
  const answer = useAction((choice: string) => send(choice));
  const choices = [...new Set(question.choices)];
  return (
    <Card
      icon={MessageCircleQuestionMark}
      tone="accent"
      isWaiting={!result}
      title={<Markdown text={question.text} />}
    >
      {result && (
        <p className={styles.answer}>
          <CornerDownRight />
          {result.status === "ok" ? result.text : <span className="muted">Not answered</span>}
        </p>
      )}
      <Files files={files} />
      {!result && mayAnswer && choices.length > 0 && (
        <div className={styles.choices}>
          {choices.map((choice) => (
            <Button
              key={choice}
              isPending={answer.isPending && answer.variables === choice}
              isDisabled={answer.isPending && answer.variables !== choice}
              onPress={() => answer.mutate(choice)}
            >
              {choice}
            </Button>
          ))}
        </div>
      )}
      {!result && !mayAnswer && (
        <small className="muted">Only the person who began this run can answer.</small>
      )}
    </Card>
  );
}
