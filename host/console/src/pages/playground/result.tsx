import { type Schemas, TenonError } from "@tenon/client";
import { Download } from "lucide-react";
import type { ReactNode } from "react";
import {
  Badge,
  Button,
  CodeBlock,
  download,
  duration,
  Empty,
  ErrorNotice,
  JsonBlock,
  Loading,
  Muted,
  Notice,
  Row,
  Sentence,
  Stack,
} from "#ui";
import { Denials, Hosts, Logs } from "../activity/call-parts.tsx";
import { Outcome } from "../activity/outcome.tsx";
import { Approval } from "./approval.tsx";
import type { Call, Ended } from "./call.ts";
import styles from "./playground.module.css";

export function Result({ call: { ended, isRunning, run } }: { call: Call }): ReactNode {
  const record = ended?.record;
  return (
    <section aria-label="Result" className={styles.result}>
      <Row justify="between">
        <h3>Result</h3>
        <div className="row" role="status">
          {record && <Muted>{duration(record.duration_us / 1000)}</Muted>}
          {record ? <Outcome call={record} /> : ended?.answer && <Badge tone="success">OK</Badge>}
        </div>
      </Row>
      {isRunning ? (
        <Loading />
      ) : ended ? (
        <Ending ended={ended} again={() => run(ended.args)} />
      ) : (
        <Empty title="Nothing yet">Run the tool to see what it gives.</Empty>
      )}
    </section>
  );
}

function Ending({
  ended: { answer, error, cancelled, record },
  again,
}: {
  ended: Ended;
  again: () => void;
}): ReactNode {
  const refusal = error instanceof TenonError ? error : undefined;
  if (cancelled) return <Notice title="Cancelled">What it had done by then stays done.</Notice>;
  if (refusal?.detail.approval) return <Approval id={refusal.detail.approval} again={again} />;
  const parts = answer?.content ?? [];
  const result = answer?.result;
  const isInParts = parts.some(
    (part) => result === null || (part.type === "text" && part.text === result),
  );
  return (
    <>
      {refusal && record?.remedies?.length ? (
        // Its hint is a command, and the remedy below does the same.
        <Notice tone="danger" title={<Sentence text={refusal.message} />} />
      ) : (
        error !== undefined && <ErrorNotice error={error} />
      )}
      {refusal?.detail.value != null && (
        <JsonBlock label="Error value" value={refusal.detail.value} />
      )}
      {record && <Denials call={record} />}
      {answer &&
        !isInParts &&
        (typeof answer.result === "string" ? (
          <CodeBlock label="Text" code={answer.result} />
        ) : (
          <JsonBlock value={answer.result} />
        ))}
      {[...parts.entries()].map(([at, part]) =>
        part.type === "text" ? (
          <CodeBlock key={at} label="Text" code={part.text} />
        ) : (
          <Media key={at} {...part} />
        ),
      )}
      {record && <Hosts hosts={record.hosts} />}
      <Logs lines={answer?.logs ?? refusal?.logs} />
    </>
  );
}

/** Not SVG, which can hold a script. */
const PICTURE = /^image\/(png|jpeg|gif|webp|avif)$/;

function Media({
  mime_type: type,
  data,
  name,
}: Extract<Schemas["Part"], { type: "media" }>): ReactNode {
  const save = (): void =>
    download(
      Uint8Array.from(atob(data), (byte) => byte.charCodeAt(0)),
      name ?? "result",
    );
  return (
    <Stack gap={2}>
      {PICTURE.test(type) && (
        <img
          className={styles.picture}
          src={`data:${type};base64,${data}`}
          alt={name ?? "The tool's picture"}
        />
      )}
      <Row>
        <Button small icon={Download} onPress={save}>
          Download
        </Button>
        <Muted>{name ? `${name} · ${type}` : type}</Muted>
      </Row>
    </Stack>
  );
}
