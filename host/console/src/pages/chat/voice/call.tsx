import { createContext, type ReactNode, use, useEffect, useState } from "react";
import { closeMicrophone } from "./microphone.ts";

/** An open microphone, and the thread that it is for. */
export interface Call {
  microphone: MediaStream;
  thread: string;
}

type CallState = [call: Call | undefined, setCall: (call: Call | undefined) => void];

const CallContext = createContext<CallState>([undefined, () => undefined]);

/** Keeps a call from a new chat into its thread, and ends it once that thread is out of sight. */
export function CallScope({
  thread,
  children,
}: {
  thread: string;
  children: ReactNode;
}): ReactNode {
  const state = useState<Call>();
  const [call, setCall] = state;
  if (call && call.thread !== thread) setCall(undefined);
  useEffect(() => call && (() => closeMicrophone(call.microphone)), [call]);
  return <CallContext value={state}>{children}</CallContext>;
}

export function useCall(): CallState {
  return use(CallContext);
}
