import type { Schemas } from "@tenon/client";
import type { ThreadActions } from "@tenon/client/react";
import { createContext, use } from "react";

/** What every row needs. It does not change with a delta, so that rows are not drawn again. */
export interface ThreadScope extends Pick<ThreadActions, "send" | "retry"> {
  thread: Schemas["Thread"];
  mayWrite: boolean;
  /** Only the person whose run it is can answer its question. */
  mayAnswer: boolean;
}

export const ThreadContext = createContext<ThreadScope | null>(null);

export function useThreadScope(): ThreadScope {
  const scope = use(ThreadContext);
  if (!scope) throw new Error("this component belongs inside a thread");
  return scope;
}
