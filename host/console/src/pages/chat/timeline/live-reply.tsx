import type { Conversation } from "@tenon/client";
import { LoaderCircle } from "lucide-react";
import { type ReactNode, useEffect, useEffectEvent, useState } from "react";
import { Markdown } from "./markdown.tsx";
import { Reasoning } from "./message.tsx";
import styles from "./rows.module.css";

/** Each drawing parses the whole reply, so a long one is drawn less often: every 0.1 s at 10 KB. */
const CHARACTERS_PER_MS = 100;

/** The last row: the reply that is arriving, or a sign that the run is at work. */
export function LiveReply({ chat }: { chat: Conversation }): ReactNode {
  const { reply, run, entries } = chat;
  const last = entries.findLast((entry) => entry.type === "message");
  const showsItsOwnWork = last?.calls.some((call) => !call.result);
  return (
    <div className={styles.live}>
      <Reasoning name="live" text={reply?.reasoning ?? ""} />
      {reply?.text && <ArrivingText text={reply.text} />}
      {run?.status === "running" && !showsItsOwnWork && (
        <div className={styles.working}>
          <LoaderCircle className="spin" />
          {reply?.text ? "Writing" : "Thinking"}
        </div>
      )}
      {run?.status === "waiting" && !showsItsOwnWork && (
        <div className={styles.working}>The run is waiting</div>
      )}
      {!run && entries.length === 0 && <p className="muted">Nothing has been said here yet.</p>}
    </div>
  );
}

function ArrivingText({ text }: { text: string }): ReactNode {
  const [shown, setShown] = useState(text);
  const catchUp = useEffectEvent(() => setShown(text));
  const isBehind = shown !== text;
  useEffect(() => {
    if (!isBehind) return;
    const timer = setTimeout(() => catchUp(), shown.length / CHARACTERS_PER_MS);
    return () => clearTimeout(timer);
  }, [isBehind, shown]);
  return <Markdown text={shown} />;
}
