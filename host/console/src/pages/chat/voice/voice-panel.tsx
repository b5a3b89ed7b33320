import type { VoiceState } from "@tenon/client";
import { Hand, Mic, X } from "lucide-react";
import { type ReactNode, useCallback, useState } from "react";
import { Button, ErrorNotice, IconButton, Segments, type Tone } from "#ui";
import { type Call, useCall } from "./call.tsx";
import { type LiveVoice, useVoice } from "./use-voice.ts";
import styles from "./voice.module.css";

type Mode = "detect" | "hold";
type Status = [words: string, tone: Tone];

const MODES: { value: Mode; label: string }[] = [
  { value: "detect", label: "Hands-free" },
  { value: "hold", label: "Push to talk" },
];

const STATUSES: Record<VoiceState, Status> = {
  idle: ["Listening", "success"],
  hearing: ["Hearing you", "success"],
  thinking: ["Thinking", "accent"],
  speaking: ["Speaking", "accent"],
};

/** The call in the open thread, or why the last one has ended. */
export function VoicePanel({ agent }: { agent: string }): ReactNode {
  const [call, setCall] = useCall();
  const [problem, setProblem] = useState<unknown>();
  const onEnd = useCallback(
    (cause: unknown) => {
      setProblem(cause);
      setCall(undefined);
    },
    [setCall],
  );
  if (call && problem) setProblem(undefined);
  if (call) return <Talk agent={agent} call={call} onEnd={onEnd} />;
  const dismiss = (
    <IconButton small icon={X} label="Dismiss" onPress={() => setProblem(undefined)} />
  );
  return problem ? <ErrorNotice error={problem} action={dismiss} /> : null;
}

interface TalkProps {
  agent: string;
  call: Call;
  onEnd: (cause: unknown) => void;
}

function Talk({ agent, call, onEnd }: TalkProps): ReactNode {
  const [mode, setMode] = useState<Mode>("detect");
  const live = useVoice(call, mode === "detect", onEnd);
  const { voice, state, said, answered, failure } = live;
  const [words, tone] = statusOf(live, mode);
  return (
    <section aria-label="Voice" className={styles.panel}>
      <div className={styles.controls}>
        <span role="status" className={styles.status} data-tone={tone} data-state={state}>
          {words}
        </span>
        <Segments label="How to talk" options={MODES} value={mode} onChange={setMode} />
        {mode === "hold" && (
          <Button
            small
            variant="primary"
            icon={Mic}
            isDisabled={!voice}
            onPressStart={() => voice?.press()}
            onPressEnd={() => voice?.release()}
          >
            Hold to talk
          </Button>
        )}
        <Button small icon={Hand} onPress={() => voice?.interrupt()}>
          Interrupt
        </Button>
      </div>
      {/* No live region: a screen reader would talk over the agent, and into the microphone. */}
      {(said ?? answered) && (
        <dl className={styles.captions}>
          {said && <Line who={said.speaker ?? "You"} text={said.text} />}
          {answered && <Line who={agent} text={answered.text} />}
        </dl>
      )}
      {failure && <ErrorNotice error={failure} />}
    </section>
  );
}

function Line({ who, text }: { who: string; text: string }): ReactNode {
  return (
    <>
      <dt>{who}</dt>
      <dd>{text}</dd>
    </>
  );
}

function statusOf({ voice, isReconnecting, state = "idle" }: LiveVoice, mode: Mode): Status {
  if (isReconnecting) return ["Reconnecting…", "warning"];
  if (!voice) return ["Connecting…", "neutral"];
  return state === "idle" && mode === "hold" ? ["Ready", "neutral"] : STATUSES[state];
}
