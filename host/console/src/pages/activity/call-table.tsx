import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { Button } from "react-aria-components";
import { Dialog, duration, Facts, Link, Muted, Notice, Sentence, size, Table, Time } from "#ui";
import { shortDigest } from "../plugins/version.ts";
import styles from "./activity.module.css";
import { Denials, Logs } from "./call-parts.tsx";
import { Outcome } from "./outcome.tsx";

type Call = Schemas["CallRecord"];

interface CallTableProps {
  calls: Call[];
  empty: ReactNode;
  /** Leaves out who called, and the hosts. */
  brief?: boolean;
}

export function CallTable({ calls, empty, brief }: CallTableProps): ReactNode {
  const [open, setOpen] = useState<Call>();
  return (
    <>
      <Table
        label="Calls"
        rows={calls}
        rowKey={(call) => call.id}
        empty={empty}
        columns={[
          {
            header: "Tool",
            cell: (call) => (
              <Button className={styles.call} aria-haspopup="dialog" onPress={() => setOpen(call)}>
                {call.tool}
              </Button>
            ),
          },
          { header: "Outcome", cell: (call) => <Outcome call={call} /> },
          !brief && { header: "Caller", cell: (call) => call.who },
          !brief && {
            header: "Hosts reached",
            cell: ({ hosts = [] }) =>
              hosts.length > 0 && (
                <Muted>
                  {hosts[0]}
                  {hosts.length > 1 && ` +${hosts.length - 1}`}
                </Muted>
              ),
          },
          {
            header: "Took",
            kind: "number",
            cell: (call) => duration(call.duration_us / 1000),
            hideOnPhone: true,
          },
          {
            header: "When",
            kind: "number",
            cell: (call) => (
              <Muted>
                <Time at={call.at} />
              </Muted>
            ),
          },
        ]}
      />
      {open && <CallDialog call={open} onClose={() => setOpen(undefined)} />}
    </>
  );
}

function CallDialog({ call, onClose }: { call: Call; onClose: () => void }): ReactNode {
  const { tool = "", hosts = [], peak_memory: memory } = call;
  return (
    <Dialog wide isDismissable title={tool} onClose={onClose}>
      {call.error && <Notice tone="danger" title={<Sentence text={call.error} />} />}
      <Denials call={call} />
      <Facts
        facts={{
          Outcome: <Outcome call={call} />,
          Ended: <Time at={call.at} exact />,
          Took: duration(call.duration_us / 1000),
          Caller: call.who,
          Token: call.token && <code>{call.token}</code>,
          "Called by": call.via && <code>{call.via}</code>,
          Version: call.digest && <code>{shortDigest(call.digest)}</code>,
          "Peak memory": memory ? size(memory) : null,
          "Hosts reached": hosts.length > 0 ? <code>{hosts.join(", ")}</code> : "None",
        }}
      />
      <Logs lines={call.logs} />
      <p className="muted">
        Arguments and results are not recorded.{" "}
        {call.digest && !tool.startsWith("model:") && (
          <Link href={`/playground?${new URLSearchParams({ tool })}`}>
            Open it in the playground
          </Link>
        )}
      </p>
    </Dialog>
  );
}
