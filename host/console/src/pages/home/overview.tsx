import { Activity, MessageSquare } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Empty, Link, Loaded, Muted, Section, Table, Time } from "#ui";
import { CallTable } from "../activity/call-table.tsx";
import { Charts } from "../activity/charts.tsx";
import { useFigures } from "../activity/figures.ts";
import { useCalls } from "../activity/live-calls.ts";
import styles from "./home.module.css";
import type { Progress } from "./progress.ts";

export function Overview({ progress }: { progress: Progress }): ReactNode {
  const can = useRights();
  const figures = useFigures("24h");
  const recent = useCalls({ limit: 6 }, true);
  return (
    <>
      <Loaded query={figures}>{(figures) => <Charts figures={figures} />}</Loaded>
      <div className={styles.recent}>
        <Section
          title={can.manage ? "Recent calls" : "Your recent calls"}
          actions={<Link href="/activity">All activity</Link>}
        >
          <Loaded query={recent}>
            {({ calls }) => (
              <CallTable
                brief
                calls={calls}
                empty={<Empty icon={Activity} title="No calls yet" />}
              />
            )}
          </Loaded>
        </Section>
        {can.use && (
          <Section title="Recent threads" actions={<Link href="/chat">New chat</Link>}>
            <Table
              label="Threads"
              rows={progress.threads}
              rowKey={(thread) => thread.id}
              empty={<Empty icon={MessageSquare} title="No threads yet" />}
              columns={[
                {
                  header: "Thread",
                  cell: (it) => <Link href={`/chat/${it.id}`}>{it.title || "Untitled"}</Link>,
                },
                { header: "Agent", cell: (it) => it.agent },
                {
                  header: "When",
                  kind: "number",
                  cell: (it) => (
                    <Muted>
                      <Time at={it.updated_at} />
                    </Muted>
                  ),
                },
              ]}
            />
          </Section>
        )}
      </div>
    </>
  );
}
