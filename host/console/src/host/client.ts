import { Tenon } from "@tenon/client";
import { useSyncExternalStore } from "react";

const sessionChanges = new EventTarget();

export const tenon = new Tenon({
  url: location.origin,
  session: localStorage,
  onSignedOut: announceSession,
});

export function announceSession(): void {
  sessionChanges.dispatchEvent(new Event("change"));
}

function subscribe(listener: () => void): () => void {
  const stop = new AbortController();
  sessionChanges.addEventListener("change", listener, stop);
  // Another tab has signed in or out.
  window.addEventListener("storage", listener, stop);
  return () => stop.abort();
}

export function useSignedIn(): boolean {
  return useSyncExternalStore(subscribe, () => tenon.session.active);
}
