import { ConnectionError } from "@tenon/client";
import { FolderUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { FileButton, FormDialog, plural, Row, toast } from "#ui";
import { Breakable, Names } from "../../manage/index.ts";
import { type OfService, PartialFailure, type Refusal } from "../../services/index.ts";
import { argumentsFor, type Bundle, bundleOfFile, bundlesOfFolder } from "./bundles.ts";
import type { Version } from "./skill.ts";

type Added = Version & { is_new: boolean };

interface Outcome {
  added: Added[];
  refused: Refusal[];
}

function inWords(added: Added[]): string {
  const [first] = added;
  if (!first || added.length > 1) return `Added ${plural(added.length, "skill")}`;
  const { name, version, is_new } = first;
  return is_new ? `Added ${name}, version ${version}` : `${name} is unchanged`;
}

export function AddDialog({ service, onClose }: OfService & { onClose: () => void }): ReactNode {
  const [bundles, setBundles] = useState<Bundle[]>([]);
  const [outcome, setOutcome] = useState<Outcome>();
  const [stop] = useState(() => new AbortController());
  const add = async (): Promise<Outcome> => {
    const { added, refused }: Outcome = { added: [], refused: [] };
    for (const bundle of bundles) {
      try {
        added.push(await service.call<Added>("add", await argumentsFor(bundle), stop.signal));
      } catch (error) {
        const endsAll = stop.signal.aborted || error instanceof ConnectionError;
        if (endsAll || bundles.length === 1) throw error;
        refused.push({ source: bundle.source, error: (error as Error).message });
      }
    }
    return { added, refused };
  };
  const finish = (result: Outcome): void => {
    if (result.refused.length > 0) {
      setOutcome(result);
      return;
    }
    toast(inWords(result.added));
    onClose();
  };
  if (outcome) {
    return (
      <PartialFailure
        title={`${plural(outcome.refused.length, "skill")} could not be added`}
        description={`${inWords(outcome.added)}.`}
        refused={outcome.refused}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title="Add a skill"
      description="Everyone's agents get it at once, and follow it. If its name is taken, it is that skill's next version."
      submit="Add"
      isDisabled={bundles.length === 0}
      onSubmit={add}
      onDone={finish}
      onClose={() => {
        stop.abort();
        onClose();
      }}
    >
      <Row>
        <FileButton multiple onFiles={(files) => setBundles(files.map(bundleOfFile))}>
          Choose a SKILL.md or a ZIP
        </FileButton>
        <FileButton folder icon={FolderUp} onFiles={(files) => setBundles(bundlesOfFolder(files))}>
          Choose a folder
        </FileButton>
      </Row>
      <p>
        <Breakable>
          <Names
            names={bundles.map(({ source, files, isFolder }) =>
              isFolder ? `${source} (${plural(files.length, "file")})` : source,
            )}
            none="A folder may be one skill, or hold several."
          />
        </Breakable>
      </p>
    </FormDialog>
  );
}
