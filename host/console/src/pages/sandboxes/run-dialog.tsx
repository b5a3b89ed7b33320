import type { Schemas } from "@tenon/client";
import { type ReactNode, useEffect, useRef, useState } from "react";
import { useWorkspace } from "#host";
import { Badge, CodeBlock, duration, FormDialog, Muted, Row, Select, Stack, TextField } from "#ui";
import { driverInBrief, kindNamed } from "./words.ts";

interface RunDialogProps {
  /** Absent, it leases the sandbox that this person's tool calls use. */
  lease?: Schemas["Lease"];
  drivers: Schemas["SandboxDriver"][];
  onClose: () => void;
}

type Ended = Schemas["ExecResult"] & { milliseconds: number };

export function RunDialog({ lease, drivers, onClose }: RunDialogProps): ReactNode {
  const workspace = useWorkspace();
  const [driver, setDriver] = useState(
    (drivers.find((it) => !it.problem) ?? drivers[0])?.name ?? "",
  );
  const [script, setScript] = useState("");
  const [ended, setEnded] = useState<Ended>();
  const running = useRef<AbortController>(null);
  useEffect(() => () => running.current?.abort(), []);
  const kind = lease?.kind ?? drivers.find((it) => it.name === driver)?.traits.kind ?? "linux";
  const { language, example } = kindNamed(kind);
  const run = async (): Promise<Ended> => {
    setEnded(undefined);
    running.current = new AbortController();
    const { signal } = running.current;
    const { id, fence } =
      lease ??
      (await workspace.request("POST", "/sandboxes", { body: { drivers: [driver] }, signal }));
    const began = performance.now();
    const result = await workspace.request("POST", "/sandboxes/{id}/exec", {
      path: { id },
      body: { script, fence },
      signal,
    });
    return { ...result, milliseconds: performance.now() - began };
  };
  return (
    <FormDialog
      wide
      title={lease ? `Run a script in ${lease.name ?? lease.id}` : "Run a script"}
      description="It works on real files, and is recorded in Activity. Closing this kills it."
      submit="Run"
      onSubmit={run}
      onDone={setEnded}
      onClose={onClose}
    >
      {!lease && (
        <Select
          label="Driver"
          options={drivers.map(({ name, traits }) => ({
            value: name,
            label: `${name}: ${driverInBrief(traits)}`,
          }))}
          value={driver}
          onChange={setDriver}
        />
      )}
      <TextField
        label="Script"
        description={`In ${language}. Its output shows when it ends.`}
        placeholder={example}
        mono
        rows={5}
        autoFocus
        isRequired
        value={script}
        onChange={setScript}
      />
      <div role="status">{ended && <Output {...ended} />}</div>
    </FormDialog>
  );
}

function Output({ exit_code, stdout, stderr, truncated, milliseconds }: Ended): ReactNode {
  return (
    <Stack gap={3}>
      <Row>
        <Badge tone={exit_code === 0 ? "success" : "danger"}>Exit code {exit_code}</Badge>
        <Muted>{duration(milliseconds)}</Muted>
        {truncated && <Badge tone="warning">Cut off at 1 MiB</Badge>}
        {!stdout && !stderr && <Muted>It printed nothing.</Muted>}
      </Row>
      {stdout && <CodeBlock label="Output" code={stdout} />}
      {stderr && <CodeBlock label="Errors" code={stderr} />}
    </Stack>
  );
}
