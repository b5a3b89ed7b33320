// The console never has the signing key. For what needs it, these give the command to run.

import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import { Button, CodeBlock, Columns, Dialog, Row, Select, Stack, TextField } from "#ui";
import { filled, useDraft } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import { nameOf, type OfRelease } from "./release.ts";

interface Closable {
  onClose: () => void;
}

export function PublishDialog({ service, onClose }: OfService & Closable): ReactNode {
  const { values, field } = useDraft({ model: "", version: "", image: "", notes: "" });
  const notes = filled(values.notes);
  const words = [
    "publish",
    filled(values.model) ?? "MODEL",
    filled(values.version) ?? "VERSION",
    filled(values.image) ?? "IMAGE",
    ...(notes ? [`--notes=${notes}`] : []),
  ];
  return (
    <Dialog
      title="Publish a release"
      description="It begins on the channel develop, and you then widen its stage here."
      onClose={onClose}
    >
      <Stack>
        <Columns>
          <TextField label="Model" placeholder="lamp" mono autoFocus {...field("model")} />
          <TextField label="Version" placeholder="1.4.0" mono {...field("version")} />
        </Columns>
        <TextField label="The image's file" placeholder="lamp.bin" mono {...field("image")} />
        <TextField label="Notes" description="For devices to show." {...field("notes")} />
        <Command {...{ service, words, onClose }} />
      </Stack>
    </Dialog>
  );
}

export function RollbackDialog(props: OfRelease & Closable & { fallbacks: string[] }): ReactNode {
  const { service, release, fallbacks, onClose } = props;
  const [to, setTo] = useState(fallbacks[0] ?? "");
  const words = ["rollback", release.model, release.version, "--to", to];
  return (
    <Dialog
      title={`Roll back ${nameOf(release)}`}
      description="That ends its rollout for good, and sends the devices that run it to an earlier release."
      onClose={onClose}
    >
      <Stack>
        <Select label="Back to" options={fallbacks} value={to} onChange={setTo} />
        <Command {...{ service, words, onClose }} />
      </Stack>
    </Dialog>
  );
}

function Command(props: OfService & Closable & { words: string[] }): ReactNode {
  const { service, words, onClose } = props;
  const copy = service.name === "ota" ? [] : ["--service", service.name];
  const command = ["tenon", "ota", ...words, ...copy, "-w", useWorkspace().name];
  return (
    <>
      <p>
        Only you have the signing key. Run this beside <code>firmware.key</code>, or add{" "}
        <code>--key FILE</code>. On another machine than the host's, first run{" "}
        <code>tenon login</code>.
      </p>
      <CodeBlock code={command.map(forShell).join(" ")} />
      <Row>
        <Button onPress={onClose}>Done</Button>
      </Row>
    </>
  );
}

/** One word for a POSIX shell, which still expands a leading `~/`. */
function forShell(word: string): string {
  return word.replace(/^(~\/|--\w+=)?(.*)$/s, (_, start: string = "", rest: string) =>
    /^[\w./:@+-]*$/.test(rest) ? word : `${start}'${rest.replaceAll("'", `'\\''`)}'`,
  );
}
