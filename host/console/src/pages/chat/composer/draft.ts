import { useState } from "react";
import { useMe, useWorkspace } from "#host";

/** Text that outlasts a reload, and a visit to another thread. */
export function useDraft(name: string): [string, (text: string) => void] {
  const item = JSON.stringify(["tenon.draft", useMe().who, useWorkspace().name, name]);
  const [text, setText] = useState(() => sessionStorage.getItem(item) ?? "");
  const change = (next: string): void => {
    setText(next);
    sessionStorage.removeItem(item);
    try {
      if (next) sessionStorage.setItem(item, next);
    } catch {
      // The storage is full. The text is still on the page.
    }
  };
  return [text, change];
}
