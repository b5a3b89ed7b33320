import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Card, FormDialog, ListField, NumberField, Stack, TextField } from "#ui";
import { whole } from "../grant/change.ts";
import { hostOf } from "../grant/hosts.ts";
import { Permissions } from "../grant/permissions.tsx";
import { SecretPicker } from "../grant/secret-picker.tsx";
import { MCP, useEnabled } from "../queries.ts";

export function AddDialog({ onClose }: { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const taken = useEnabled().data?.plugins.map((it) => it.name) ?? [];
  const [name, setName] = useState("");
  const [url, setUrl] = useState("");
  const [secret, setSecret] = useState("");
  const [header, setHeader] = useState("");
  const [only, setOnly] = useState<string[]>([]);
  const [otherHosts, setOtherHosts] = useState<string[]>([]);
  const [seconds, setSeconds] = useState<number>();

  const host = /^https?:\/\//i.test(url) ? hostOf(url) : undefined;
  const grant = whole({
    hosts: host ? [host, ...otherHosts] : [],
    secrets: secret ? { TOKEN: secret } : {},
    only,
    timeout_ms: seconds === undefined ? null : Math.round(seconds * 1000),
  });
  const add = async (): Promise<void> => {
    if (taken.includes(name)) throw new Error(`The name \`${name}\` is taken in this workspace.`);
    // A new revision lists the tools anew, also where a server of this name was here before.
    const config = { url, revision: new Date().toISOString(), ...(secret && header && { header }) };
    await workspace.request("POST", "/plugins/{name}", {
      path: { name },
      body: { plugin: MCP, grant: { ...grant, config } },
    });
  };
  return (
    <FormDialog
      title="Add an MCP server"
      submit="Allow and add"
      done={`Added ${name}`}
      onSubmit={add}
      onClose={onClose}
    >
      <TextField
        label="Name"
        description="Its tools begin with this name."
        placeholder="issues"
        mono
        autoFocus
        isRequired
        value={name}
        onChange={setName}
      />
      <TextField
        label="URL"
        description="Its endpoint for Streamable HTTP."
        placeholder="https://example.com/mcp"
        mono
        isRequired
        validate={() => (url && !host ? "Write it as https://example.com/mcp" : null)}
        value={url}
        onChange={(text) => setUrl(text.trim())}
      />
      <SecretPicker
        label="Secret"
        suggestion={{
          name: `${name.replaceAll("-", "_").toUpperCase() || "MCP"}_TOKEN`,
          hosts: host ? [host] : [],
        }}
        value={secret}
        onChange={setSecret}
      />
      {secret && (
        <TextField
          label="Header"
          placeholder="Authorization: Bearer"
          mono
          value={header}
          onChange={setHeader}
        />
      )}
      <details>
        <summary>Tools, time and addresses</summary>
        <Stack>
          <ListField
            label="Offer only these tools"
            placeholder="all"
            value={only}
            onChange={setOnly}
          />
          <NumberField
            label="Time for a call (s)"
            placeholder="30"
            value={seconds}
            onChange={setSeconds}
          />
          <ListField
            label="Private addresses"
            description="Needed if its name leads to one."
            placeholder="10.0.0.0/8"
            value={otherHosts}
            onChange={setOtherHosts}
          />
        </Stack>
      </details>
      {host && (
        <Card>
          <h3>It may</h3>
          <Permissions grant={grant} />
        </Card>
      )}
    </FormDialog>
  );
}
