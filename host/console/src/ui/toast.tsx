import { X } from "lucide-react";
import type { ReactNode } from "react";
import {
  Text,
  UNSTABLE_Toast as Toast,
  UNSTABLE_ToastContent as ToastContent,
  UNSTABLE_ToastQueue as ToastQueue,
  UNSTABLE_ToastRegion as ToastRegion,
} from "react-aria-components";
import { IconButton } from "./button.tsx";
import { ErrorNotice, Notice } from "./notice.tsx";

const queue = new ToastQueue<string | Error>({ maxVisibleToasts: 3 });

/** News of success fades, and an error stays until it is dismissed. */
export function toast(news: string | Error): void {
  queue.add(news, { timeout: news instanceof Error ? undefined : 5000 });
}

export function Toasts(): ReactNode {
  return (
    <ToastRegion queue={queue} className="toasts">
      {({ toast: item }) => (
        <Toast toast={item} className="toast">
          <ToastContent>
            <Text slot="title" elementType="div">
              {item.content instanceof Error ? (
                <ErrorNotice error={item.content} />
              ) : (
                <Notice tone="success">{item.content}</Notice>
              )}
            </Text>
          </ToastContent>
          <IconButton slot="close" icon={X} label="Dismiss" small />
        </Toast>
      )}
    </ToastRegion>
  );
}
