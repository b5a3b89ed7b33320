import type { MessageEntry, Schemas } from "@tenon/client";
import { Brain } from "lucide-react";
import type { ReactNode } from "react";
import { useMe } from "#host";
import { CopyButton, Notice, Time } from "#ui";
import { Files } from "./files.tsx";
import { Fold } from "./fold.tsx";
import { Markdown } from "./markdown.tsx";
import styles from "./rows.module.css";
import { Call } from "./tool-call.tsx";

type Message = Schemas["ThreadMessage"];

function textOf({ parts }: Message, type: "text" | "reasoning" | "refusal"): string {
  return parts.map((part) => (part.type === type ? part.text : "")).join("");
}

function filesOf({ parts }: Message): ReactNode {
  return <Files files={parts.filter((part) => part.type === "file")} />;
}

export function UserMessage({ message }: { message: Message }): ReactNode {
  const isMine = message.by === useMe().who;
  const text = textOf(message, "text");
  return (
    <article className={styles.user} aria-label={isMine ? "You" : (message.by ?? "User")}>
      {!isMine && <small className="muted">{message.by}</small>}
      {filesOf(message)}
      {text && (
        <p dir="auto" title={new Date(message.at).toLocaleString()}>
          {text}
        </p>
      )}
    </article>
  );
}

export function AssistantMessage({ entry }: { entry: MessageEntry }): ReactNode {
  const { id, message, calls } = entry;
  const text = textOf(message, "text");
  const refusal = textOf(message, "refusal");
  const isLastWord = calls.length === 0;
  return (
    <article className={styles.assistant} aria-label="Agent">
      <Reasoning name={id} text={textOf(message, "reasoning")} />
      {text && <Markdown text={text} />}
      {refusal && (
        <Notice tone="warning" title="The model declined">
          {refusal}
        </Notice>
      )}
      {filesOf(message)}
      {calls.map((call) => (
        <Call key={call.id} name={`${id} ${call.id}`} call={call} />
      ))}
      {isLastWord && (
        <footer>
          {text && <CopyButton text={text} label="Copy reply" />}
          {message.parts.length === 0 && "An empty reply · "}
          {message.by && `${message.by} · `}
          <Time at={message.at} />
        </footer>
      )}
    </article>
  );
}

export function Reasoning({ name, text }: { name: string | number; text: string }): ReactNode {
  if (!text.trim()) return null;
  return (
    <Fold name={name} icon={<Brain />} title="Reasoning">
      <p className={styles.reasoning}>{text}</p>
    </Fold>
  );
}
