import type { Caption, Voice, VoiceState } from "@tenon/client";
import { useEffect, useState } from "react";
import { useWorkspace } from "#host";
import type { Call } from "./call.tsx";

export interface LiveVoice {
  /** Absent until it has started. */
  voice?: Voice;
  isReconnecting?: boolean;
  state?: VoiceState;
  /** The last words of each side. */
  said?: Caption;
  answered?: Caption;
  /** Why the last turn got no answer. */
  failure?: Error;
}

/** Talks in the call's thread for as long as it is mounted. `onEnd` has to keep its identity. */
export function useVoice(call: Call, detect: boolean, onEnd: (cause: unknown) => void): LiveVoice {
  const workspace = useWorkspace();
  const [live, setLive] = useState<LiveVoice>({});
  useEffect(() => {
    const leaving = new AbortController();
    const { signal } = leaving;
    const update = (change: LiveVoice): void => {
      if (!signal.aborted) setLive((before) => ({ ...before, ...change }));
    };
    const talk = async (): Promise<Error | undefined> => {
      const peer = await workspace.connect({
        signal,
        onConnection: (connection) => update({ isReconnecting: connection === "reconnecting" }),
      });
      try {
        signal.throwIfAborted();
        signal.addEventListener("abort", () => peer.close());
        const voice = await peer.talk({
          ...call,
          detect,
          onState: (state) => update({ state }),
          onFailure: (failure) => update({ failure }),
          onCaption: (caption) =>
            update(
              caption.role === "user"
                ? { said: caption, answered: undefined, failure: undefined }
                : { answered: caption },
            ),
        });
        update({ voice });
        return await voice.ended;
      } finally {
        peer.close();
      }
    };
    const end = (cause: unknown): void => {
      if (!signal.aborted) onEnd(cause);
    };
    talk().then(end, end);
    return () => {
      update({ voice: undefined, state: undefined });
      leaving.abort();
    };
  }, [workspace, call, detect, onEnd]);
  return live;
}
