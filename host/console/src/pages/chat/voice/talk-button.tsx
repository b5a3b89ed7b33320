import { useMutation } from "@tanstack/react-query";
import { Mic, MicOff } from "lucide-react";
import { type ReactNode, useEffect, useRef } from "react";
import { useWorkspace } from "#host";
import { Button } from "#ui";
import { useCall } from "./call.tsx";
import { closeMicrophone, openMicrophone } from "./microphone.ts";

export interface Talking {
  agent: string;
  /** Gives the id of the thread to talk in, and leaves that thread in sight. */
  enterThread: () => string | Promise<string>;
}

interface TalkButtonProps extends Talking {
  /** Hears why talking could not begin, and nothing when it is tried again. */
  onProblem: (problem: Error | undefined) => void;
}

export function TalkButton({ agent, enterThread, onProblem }: TalkButtonProps): ReactNode {
  const workspace = useWorkspace();
  const [call, setCall] = useCall();
  const isShown = useRef(false);
  useEffect(() => {
    isShown.current = true;
    return () => {
      isShown.current = false;
    };
  }, []);

  const begin = useMutation({
    mutationFn: async () => {
      onProblem(undefined);
      if (!(await workspace.agent(agent).get()).definition.voice) {
        throw new Error(`\`${agent}\` has no voice. Edit the agent, and tick "Give it a voice".`);
      }
      // First, so that a refusal leaves no empty thread behind.
      const microphone = await openMicrophone();
      try {
        // The browser's question may have been open for long.
        if (!isShown.current) throw new Error("The chat has been left.");
        setCall({ microphone, thread: await enterThread() });
      } catch (error) {
        closeMicrophone(microphone);
        throw error;
      }
    },
    onError: onProblem,
  });
  return (
    <Button
      icon={call ? MicOff : Mic}
      variant={call ? "secondary" : "quiet"}
      isPending={begin.isPending}
      onPress={() => (call ? setCall(undefined) : begin.mutate())}
    >
      {call ? "Hang up" : "Talk"}
    </Button>
  );
}
