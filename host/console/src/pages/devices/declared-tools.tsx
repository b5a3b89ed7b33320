import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import {
  Badge,
  Card,
  DialogButton,
  FormDialog,
  JsonBlock,
  Muted,
  Notice,
  Row,
  Section,
  Stack,
} from "#ui";
import { Breakable } from "../../manage/index.ts";

type Device = Schemas["Device"];
type Connection = Schemas["DeviceConnection"];

export function DeclaredTools({ device }: { device: Device }): ReactNode {
  const { connection } = device;
  return (
    <Section title="Its tools" description="Those that it has declared on this connection.">
      {connection?.tools.length ? (
        <Stack>
          <Acceptance device={device} connection={connection} />
          <Tools tools={connection.tools} />
        </Stack>
      ) : (
        <Muted>{connection ? "It has declared none." : "They show while it is online."}</Muted>
      )}
    </Section>
  );
}

interface Connected {
  device: Device;
  connection: Connection;
}

function Acceptance({ device, connection }: Connected): ReactNode {
  if (!device.owner) return <Notice>It has no owner, so only its own runs get these.</Notice>;
  if (connection.is_accepted) {
    return (
      <Notice tone="success" title="Accepted">
        Its owner's runs get these as <code>device-{device.name}_TOOL</code>, until any of them
        changes.
      </Notice>
    );
  }
  const review = (
    <DialogButton label="Review" small>
      {(close) => <AcceptDialog device={device} connection={connection} onClose={close} />}
    </DialogButton>
  );
  return (
    <Notice tone="warning" title="Not accepted" action={review}>
      Its owner's runs do not get these yet.
    </Notice>
  );
}

function AcceptDialog({
  device,
  connection,
  onClose,
}: Connected & { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  // Polling must not swap the tools between their being read and accepted.
  const [{ tools, digest }] = useState(connection);
  return (
    <FormDialog
      wide
      title={`Accept the tools of ${device.name}?`}
      description="Its owner's model will read all of this. After any change they are hidden again."
      submit="Accept"
      onSubmit={() =>
        workspace.request("PATCH", "/devices/{device}", {
          path: { device: device.id },
          body: { accept: digest },
        })
      }
      onClose={onClose}
    >
      <Tools tools={tools} withSchemas />
    </FormDialog>
  );
}

interface ToolsProps {
  tools: Connection["tools"];
  /** Unfolds them, since a schema holds descriptions too. */
  withSchemas?: boolean;
}

function Tools({ tools, withSchemas }: ToolsProps): ReactNode {
  return tools.map(({ name, description, input_schema, read_only }) => (
    <Card key={name}>
      <Stack gap={2}>
        <Row>
          <code>{name}</code>
          {read_only && <Badge>Says it only reads</Badge>}
        </Row>
        <Breakable>{description}</Breakable>
        {input_schema && (
          <details open={withSchemas}>
            <summary>Arguments</summary>
            <JsonBlock value={input_schema} full />
          </details>
        )}
      </Stack>
    </Card>
  ));
}
