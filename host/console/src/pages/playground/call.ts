import { useMutation } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { useEffect, useRef } from "react";
import { refresh, useMe, useWorkspace } from "#host";
import type { JsonObject } from "./shape.ts";

export interface Ended {
  args: JsonObject;
  answer?: Schemas["CallResult"];
  error?: unknown;
  cancelled?: boolean;
  /** It has what the answer lacks: the time, the hosts reached, and remedies for denials. */
  record?: Schemas["CallRecord"];
}

export interface Call {
  run: (args: JsonObject) => void;
  cancel: () => void;
  isRunning: boolean;
  ended?: Ended;
}

export function useCall(tool: string): Call {
  const workspace = useWorkspace();
  const { who } = useMe();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);

  // The call matters more than its record, so a failure to read one is let pass.
  const lastRecord = (): Promise<Schemas["CallRecord"] | undefined> =>
    workspace.request("GET", "/calls", { query: { name: tool, who, limit: 1 } }).then(
      (page) => page.entries[0],
      () => undefined,
    );

  const { mutate, isPending, data } = useMutation({
    mutationFn: async (args: JsonObject): Promise<Ended> => {
      running.current = new AbortController();
      const { signal } = running.current;
      const before = await lastRecord();
      const ending = await workspace.tools.call(tool, args, { logs: true, signal }).then(
        (answer) => ({ answer }),
        (error: unknown) => (signal.aborted ? { cancelled: true } : { error }),
      );
      const record = await lastRecord();
      return { args, ...ending, record: record?.id === before?.id ? undefined : record };
    },
    onSuccess: () => void refresh(),
  });
  return {
    run: (args) => !isPending && mutate(args),
    cancel: () => running.current?.abort(),
    isRunning: isPending,
    ended: data,
  };
}
