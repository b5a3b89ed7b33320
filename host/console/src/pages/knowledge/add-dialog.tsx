import { FolderUp } from "lucide-react";
import { type ReactNode, useState } from "react";
import { useWorkspace } from "#host";
import {
  Button,
  count,
  FileButton,
  FormDialog,
  Link,
  Muted,
  Notice,
  plural,
  Row,
  size,
  TextField,
  toast,
} from "#ui";
import { Breakable, Names, useDraft } from "../../manage/index.ts";
import { isInSight, pathOf } from "../../services/chosen-files.ts";
import { type OfService, PartialFailure, type Refusal } from "../../services/index.ts";
import { useTools } from "../plugins/queries.ts";
import { type Document, tagsIn } from "./documents.ts";
import { isReadable, upload } from "./uploads.ts";

const PER_CALL = 1000;

interface Added {
  documents: Document[];
  refused: Refusal[];
}

export function AddDialog({ service, onClose }: OfService & { onClose: () => void }): ReactNode {
  const workspace = useWorkspace();
  const { values, field, change } = useDraft({
    files: [] as File[],
    passedOver: 0,
    sources: "",
    tags: "",
    folder: "knowledge",
  });
  const { files, passedOver, folder } = values;
  const [uploaded, setUploaded] = useState<number>();
  const [outcome, setOutcome] = useState<Added>();
  const [stop] = useState(() => new AbortController());
  const typed = values.sources.split("\n").filter((line) => line.trim());

  const take = (chosen: File[], of = chosen.length): void =>
    change({
      files: [...new Map([...files, ...chosen].map((file) => [pathOf(file), file])).values()],
      passedOver: passedOver + of - chosen.length,
    });
  const add = async (): Promise<Added> => {
    const { signal } = stop;
    const { paths, refused } = await upload(workspace, {
      files,
      folder,
      signal,
      onProgress: setUploaded,
    }).finally(() => setUploaded(undefined));
    const [sources, documents] = [[...paths, ...typed], [] as Document[]];
    for (let first = 0; first < sources.length; first += PER_CALL) {
      const some = { sources: sources.slice(first, first + PER_CALL), tags: tagsIn(values.tags) };
      const added = await service.call<Added>("add", some, signal);
      documents.push(...added.documents);
      refused.push(...added.refused);
    }
    if (documents.length + refused.length === 0) throw new Error("It found nothing that it reads.");
    return { documents, refused };
  };
  const finish = (added: Added): void => {
    if (added.refused.length > 0) {
      setOutcome(added);
      return;
    }
    toast(`Added ${plural(added.documents.length, "document")}`);
    onClose();
  };

  if (outcome) {
    return (
      <PartialFailure
        title={`${plural(outcome.refused.length, "source")} could not be added`}
        description={`Added ${plural(outcome.documents.length, "document")}.`}
        refused={outcome.refused}
        onClose={onClose}
      />
    );
  }
  return (
    <FormDialog
      title="Add documents"
      description="They are read in the background. One that is there already is read again."
      submit="Add"
      isDisabled={files.length + typed.length === 0}
      onSubmit={add}
      onDone={finish}
      onClose={() => {
        stop.abort();
        onClose();
      }}
    >
      <Row>
        <FileButton multiple onFiles={take}>
          Choose files
        </FileButton>
        <FileButton
          folder
          icon={FolderUp}
          onFiles={(all) => take(all.filter(isInSight).filter(isReadable), all.length)}
        >
          Choose a folder
        </FileButton>
        {files.length > 0 && (
          <Button variant="quiet" onPress={() => change({ files: [], passedOver: 0 })}>
            Clear
          </Button>
        )}
      </Row>
      {files.length + passedOver > 0 && <Chosen {...{ files, passedOver }} />}
      {files.length > 0 && (
        <TextField
          label="Upload into the folder"
          placeholder="The top"
          description="Of the workspace. Files of the same name are replaced."
          mono
          {...field("folder")}
        />
      )}
      <TextField
        label="URLs, or paths in the workspace"
        description="One on each line."
        placeholder="https://example.com/handbook"
        rows={3}
        mono
        {...field("sources")}
      />
      <TextField label="Tags" description="With commas between them." {...field("tags")} />
      <MissingTools />
      {uploaded !== undefined && (
        <p role="status">
          Uploading {count(uploaded + 1)} of {count(files.length)}
        </p>
      )}
    </FormDialog>
  );
}

function Chosen({ files, passedOver }: { files: File[]; passedOver: number }): ReactNode {
  const bytes = files.reduce((sum, file) => sum + file.size, 0);
  return (
    <div>
      {files.length > 0 && (
        <p>
          <Breakable>
            <Names names={files.map(pathOf)} />
          </Breakable>{" "}
          <Muted>({size(bytes)})</Muted>
        </p>
      )}
      {passedOver > 0 && (
        <Muted>Passed over: {plural(passedOver, "file")}, hidden or of another kind.</Muted>
      )}
    </div>
  );
}

const READERS = [
  { tool: "documents_read", plugin: "documents", kinds: "PDF, Word, Excel, CSV and HTML" },
  { tool: "fetch_download", plugin: "fetch", kinds: "URLs" },
];

function MissingTools(): ReactNode {
  const tools = useTools().data?.tools;
  const missing = READERS.filter(({ tool }) => tools?.every(({ name }) => name !== tool));
  if (missing.length === 0) return null;
  return (
    <Notice>
      {missing.map(({ plugin, kinds }) => (
        <p key={plugin}>
          {kinds} need the plugin <Link href={`/plugins/${plugin}`}>{plugin}</Link>, which an admin
          can enable.
        </p>
      ))}
    </Notice>
  );
}
