import { useQueryClient } from "@tanstack/react-query";
import { useEffect, useSyncExternalStore } from "react";
import { useWorkspace } from "#host";
import type { Service } from "./service.ts";

/** A folder that is being read brings many events a second, and each read is a recorded call. */
const PAUSE_MS = 1000;

function onVisibility(listener: () => void): () => void {
  document.addEventListener("visibilitychange", listener);
  return () => document.removeEventListener("visibilitychange", listener);
}

/** Reads again what is shown of a service, whenever it publishes an event. */
export function useFollowed({ name }: Service): void {
  const workspace = useWorkspace();
  const client = useQueryClient();
  // Over HTTP/1.1 a browser has six connections for all its tabs.
  const isShown = useSyncExternalStore(onVisibility, () => !document.hidden);
  useEffect(() => {
    if (!isShown) return;
    const stop = new AbortController();
    const queryKey = ["workspace", workspace.name, "services", name];
    let [isStale, isReading] = [false, false];
    const catchUp = async (): Promise<void> => {
      isStale = true;
      if (isReading) return;
      isReading = true;
      while (isStale && !stop.signal.aborted) {
        // A read that is under way may have begun before the event.
        isStale = client.isFetching({ queryKey }) > 0;
        await client.invalidateQueries({ queryKey }, { cancelRefetch: false });
        await new Promise((resume) => setTimeout(resume, PAUSE_MS));
      }
      isReading = false;
    };
    const follow = async (): Promise<void> => {
      const events = workspace.service(name).events({
        signal: stop.signal,
        onConnection: (connection) => connection === "open" && void catchUp(),
      });
      while (await events.next()) void catchUp();
    };
    // The service has been disabled or the role lost, which the page's own reads then say.
    follow().catch(() => {
      if (!stop.signal.aborted) void client.invalidateQueries();
    });
    return () => stop.abort();
  }, [client, workspace, name, isShown]);
}
