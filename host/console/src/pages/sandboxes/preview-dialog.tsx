import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Columns, NumberField, Select, Time } from "#ui";
import { type Disclosed, OnceDialog } from "../../manage/index.ts";

const TERMS = [
  { value: "600", label: "10 minutes" },
  { value: "3600", label: "An hour" },
  { value: "86400", label: "A day" },
];

interface PreviewDialogProps {
  lease: Schemas["Lease"];
  onClose: () => void;
}

export function PreviewDialog({ lease: { id, fence }, onClose }: PreviewDialogProps): ReactNode {
  const workspace = useWorkspace();
  const [port, setPort] = useState<number>();
  const [seconds, setSeconds] = useState("3600");
  const make = async (): Promise<Disclosed> => {
    const { url, expires_at } = await workspace.request("POST", "/sandboxes/{id}/previews", {
      path: { id },
      body: { port, expires_in: Number(seconds), fence },
    });
    return {
      title: `Preview of port ${port}`,
      note: (
        <>
          Whoever has this link can use the port, without signing in. It ends{" "}
          <Time at={expires_at} />, or with the lease.{" "}
          <a href={url} target="_blank" rel="noreferrer">
            Open it
          </a>
        </>
      ),
      values: { Link: url },
    };
  };
  return (
    <OnceDialog
      title="Preview a port"
      description="Makes a link to a server in the sandbox, on an origin of its own."
      submit="Make link"
      onSubmit={make}
      onClose={onClose}
    >
      <Columns>
        <NumberField
          label="Port"
          placeholder="8000"
          autoFocus
          isRequired
          minValue={1}
          maxValue={65_535}
          step={1}
          formatOptions={{ useGrouping: false }}
          value={port}
          onChange={setPort}
        />
        <Select label="Lasts" options={TERMS} value={seconds} onChange={setSeconds} />
      </Columns>
    </OnceDialog>
  );
}
