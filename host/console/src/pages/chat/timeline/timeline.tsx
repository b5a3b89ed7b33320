import { useMutation } from "@tanstack/react-query";
import { useVirtualizer } from "@tanstack/react-virtual";
import type { LiveThread } from "@tenon/client/react";
import { ArrowDown } from "lucide-react";
import {
  type ReactNode,
  type Ref,
  useCallback,
  useEffect,
  useImperativeHandle,
  useRef,
} from "react";
import { Button, ErrorNotice } from "#ui";
import { EntryRow } from "./entry-row.tsx";
import { LiveReply } from "./live-reply.tsx";
import { useStickToEnd } from "./stick-to-end.ts";
import styles from "./timeline.module.css";

const USUAL_ROW_PX = 96;
/** Older history is fetched this many rows before the reader gets to it. */
const ROWS_AHEAD = 20;

export interface TimelineHandle {
  toEnd: () => void;
}

interface TimelineProps {
  chat: LiveThread;
  ref: Ref<TimelineHandle>;
}

/** Draws only the rows in sight. After the entries comes one more, for the reply that is arriving. */
export function Timeline({ chat, ref }: TimelineProps): ReactNode {
  const { entries, hasOlder } = chat;
  const scroller = useRef<HTMLDivElement>(null);
  const count = entries.length + 1;
  const list = useVirtualizer({
    count,
    getScrollElement: () => scroller.current,
    getItemKey: useCallback((index: number) => entries[index]?.id ?? "live", [entries]),
    estimateSize: () => USUAL_ROW_PX,
    initialOffset: count * USUAL_ROW_PX,
    overscan: 6,
    paddingStart: 12,
    // Holds the reader's place while older rows are put in above. The end is `useStickToEnd`'s job.
    anchorTo: "end",
    scrollEndThreshold: -1,
  });
  const { isAtEnd, toEnd } = useStickToEnd(scroller);
  useImperativeHandle(ref, () => ({ toEnd }));

  const rows = list.getVirtualItems();
  const { mutate: loadOlder, status, error } = useMutation({ mutationFn: chat.loadOlder });
  const isNearStart = (rows[0]?.index ?? count) < ROWS_AHEAD;
  const wantsOlder = hasOlder && isNearStart && status !== "pending" && !error;
  useEffect(() => {
    if (wantsOlder) loadOlder();
  }, [wantsOlder, loadOlder]);

  const tryAgain = (
    <Button small onPress={() => loadOlder()}>
      Try again
    </Button>
  );
  return (
    <div className={styles.timeline}>
      {/* biome-ignore lint/a11y/noNoninteractiveTabindex: the keyboard has to be able to scroll it */}
      <section ref={scroller} aria-label="Messages" tabIndex={0} className={styles.scroller}>
        <div style={{ height: list.getTotalSize() }}>
          {rows.map(({ key, index, start }) => {
            const entry = entries[index];
            return (
              <div
                key={key}
                ref={list.measureElement}
                data-index={index}
                className={styles.row}
                style={{ top: start }}
              >
                {entry ? (
                  <EntryRow
                    entry={entry}
                    isLastRun={entry.type === "run_ended" && entry.run.id === chat.run?.id}
                  />
                ) : (
                  <LiveReply chat={chat} />
                )}
              </div>
            );
          })}
        </div>
      </section>
      {isNearStart && hasOlder && (
        <div className={styles.above}>
          {error ? (
            <ErrorNotice error={error} action={tryAgain} />
          ) : (
            rows[0]?.index === 0 && <small role="status">Loading earlier messages…</small>
          )}
        </div>
      )}
      {!isAtEnd && (
        <div className={styles.below}>
          <Button small icon={ArrowDown} onPress={toEnd}>
            {chat.approvals.length > 0 || chat.question ? "The run is waiting" : "Latest"}
          </Button>
        </div>
      )}
    </div>
  );
}
