import { MessagesSquare } from "lucide-react";
import { lazy, type ReactNode, Suspense, useState } from "react";
import { Dialog, IconButton, useParam } from "#ui";
import styles from "./chat.module.css";
import { NewThread } from "./new-thread.tsx";
import { LoadingPane } from "./pane.tsx";
import { ThreadList } from "./threads/thread-list.tsx";
import { CallScope } from "./voice/call.tsx";

// It brings the Markdown parser, which a new chat has no use for yet.
const ThreadView = lazy(() => import("./thread-view.tsx"));

export default function ChatPage(): ReactNode {
  const thread = useParam("thread");
  const [isListOpen, setListOpen] = useState(false);
  const closeList = (): void => setListOpen(false);
  const listButton = (
    <span className={styles.listButton}>
      <IconButton icon={MessagesSquare} label="Threads" onPress={() => setListOpen(true)} />
    </span>
  );
  return (
    <div className={styles.chat}>
      <div className={styles.list}>
        <ThreadList current={thread} />
      </div>
      <CallScope thread={thread}>
        {thread ? (
          <Suspense fallback={<LoadingPane listButton={listButton} />}>
            <ThreadView key={thread} id={thread} listButton={listButton} />
          </Suspense>
        ) : (
          <NewThread listButton={listButton} />
        )}
      </CallScope>
      {isListOpen && (
        <Dialog title="Threads" isDismissable onClose={closeList}>
          <ThreadList current={thread} onChoose={closeList} />
        </Dialog>
      )}
    </div>
  );
}
