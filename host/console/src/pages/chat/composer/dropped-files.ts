import { type RefObject, useEffect, useEffectEvent, useState } from "react";

/** Takes files that are dropped anywhere on the pane around `inner`. Says if some hang over it. */
export function useDroppedFiles(
  inner: RefObject<HTMLElement | null>,
  onFiles: (files: File[]) => void,
): boolean {
  const [isOver, setOver] = useState(false);
  const take = useEffectEvent(onFiles);
  useEffect(() => {
    const pane = inner.current?.closest<HTMLElement>("[data-drop-target]");
    const stop = new AbortController();
    const onDrag = (event: DragEvent): void => {
      if (!event.dataTransfer?.types.includes("Files")) return;
      event.preventDefault();
      setOver(event.type === "dragover");
      if (event.type === "drop") take([...event.dataTransfer.files]);
    };
    for (const type of ["dragover", "dragleave", "drop"] as const) {
      pane?.addEventListener(type, onDrag, stop);
    }
    return () => stop.abort();
  }, [inner]);
  return isOver;
}
