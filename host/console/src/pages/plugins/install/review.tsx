import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Facts, Notice, Section, Sentence } from "#ui";
import { Differences } from "../differences.tsx";
import { Requests } from "../grant/requests.tsx";
import { shortDigest, signerName, versionName } from "../version.ts";

const MOST_NAMES = 8;

/** What a dry run of an install found. */
export function Review({ preview }: { preview: Schemas["Installed"] }): ReactNode {
  const { previous } = preview;
  const names = preview.tools.map((tool) => tool.name);
  const isSame = previous?.digest === preview.digest;
  const change = (word: (version: Schemas["Version"] | Schemas["Installed"]) => string): string =>
    previous && word(previous) !== word(preview)
      ? `${word(previous)} → ${word(preview)}`
      : word(preview);
  return (
    <>
      {isSame && <Notice>This is the version that is installed now.</Notice>}
      <Facts
        facts={{
          Version: preview.version && change(versionName),
          Digest: <code>{change((it) => shortDigest(it.digest))}</code>,
          Signer: change((it) => signerName(it.signer)),
          Tools: names.length > 0 && (
            <>
              <code>{names.slice(0, MOST_NAMES).join(", ")}</code>
              {names.length > MOST_NAMES && ` and ${names.length - MOST_NAMES} more`}
            </>
          ),
          "Enabled in": preview.workspaces.join(", "),
        }}
      />
      {preview.warnings.map((warning) => (
        <Notice key={warning} tone="warning">
          <Sentence text={warning} />
        </Notice>
      ))}
      {!previous && (
        <Section title="What it will ask for" description="Installing it grants nothing.">
          <Requests manifest={preview.manifest} />
        </Section>
      )}
      {previous && !isSame && (
        <Section
          title="What changes"
          description="Grants stay as they are, and running calls finish on the old code."
        >
          <Differences
            changes={preview.changes}
            none="Only its code. It has the same tools, and asks for the same."
          />
        </Section>
      )}
    </>
  );
}
