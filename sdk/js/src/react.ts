import { useEffect, useMemo, useSyncExternalStore } from "react";
import type { SendOptions, ThreadHandle } from "./thread/handle.ts";
import type { Message } from "./thread/message.ts";
import { type ThreadState, ThreadStore } from "./view/store.ts";
import type { Schemas } from "./wire.ts";

/** These keep their identity while the thread is the same. Each rejects if the host refuses. */
export interface ThreadActions {
  send: (message: Message, options?: SendOptions) => Promise<Schemas["Receipt"]>;
  stop: () => Promise<Schemas["Thread"]>;
  retry: () => Promise<Schemas["Thread"]>;
  approve: (approvalId: string) => Promise<Schemas["Approval"]>;
  deny: (approvalId: string) => Promise<Schemas["Approval"]>;
  loadOlder: () => Promise<void>;
}

export type LiveThread = ThreadState & ThreadActions;

/** A thread, kept current. The handle may be made anew at each render, but not the client. */
export function useThread({ workspace, id }: ThreadHandle): LiveThread {
  const [store, actions] = useMemo(() => bind(workspace.thread(id)), [workspace, id]);
  useEffect(() => followWhileVisible(store), [store]);
  const state = useSyncExternalStore(store.subscribe, store.getState, store.getState);
  return useMemo(() => ({ ...state, ...actions }), [state, actions]);
}

function bind(thread: ThreadHandle): [ThreadStore, ThreadActions] {
  const store = new ThreadStore(thread);
  const { approvals } = thread.workspace;
  const actions: ThreadActions = {
    send: (message, options) => thread.send(message, options),
    stop: () => thread.cancel(),
    retry: () => thread.retry(),
    approve: (id) => approvals.approve(id),
    deny: (id) => approvals.deny(id),
    loadOlder: () => store.loadOlder(),
  };
  return [store, actions];
}

/** Over HTTP/1.1 all tabs share six connections to a host, so a hidden tab gives its own back. */
function followWhileVisible(store: ThreadStore): () => void {
  const page = globalThis.document as Document | undefined;
  let following: AbortController | undefined;
  const adjust = (): void => {
    following?.abort();
    if (page?.hidden) return;
    following = new AbortController();
    void store.follow(following.signal);
  };
  adjust();
  page?.addEventListener("visibilitychange", adjust);
  return () => {
    page?.removeEventListener("visibilitychange", adjust);
    following?.abort();
  };
}
