import type { Schemas } from "@tenon/client";
import { FileUp } from "lucide-react";
import type { ReactNode } from "react";
import { DropZone, isFileDropItem } from "react-aria-components";
import { FileButton, Muted, Segments, size, TextField } from "#ui";
import { Catalog, lastCatalog } from "./catalog.tsx";
import styles from "./install.module.css";

/** Where a plugin comes from. What was typed for the other kinds is kept. */
export interface Source {
  kind: "upload" | "reference" | "catalog";
  file?: File;
  reference: string;
  catalog: string;
  /** `NAME` or `NAME@RANGE`, in the catalog. */
  wanted: string;
}

export function firstSource(origin?: Schemas["Origin"] | null): Source {
  return {
    kind: origin ? "catalog" : "upload",
    reference: "",
    catalog: lastCatalog(),
    wanted: "",
    ...origin,
  };
}

interface InstallRequest {
  query: { file_name?: string; source?: string; catalog?: string };
  body?: File;
}

export function requestFor({ kind, file, reference, catalog, wanted }: Source): InstallRequest {
  if (kind === "reference") return { query: { source: reference } };
  if (kind === "catalog") return { query: { source: wanted, catalog } };
  if (!file) throw new Error("Choose a `.wasm` file first.");
  return { query: { file_name: file.name }, body: file };
}

export function SourceFields({
  source,
  onChange,
}: {
  source: Source;
  onChange: (source: Source) => void;
}): ReactNode {
  const edit = (change: Partial<Source>): void => onChange({ ...source, ...change });
  const { kind, file } = source;
  return (
    <>
      <Segments
        label="Source"
        value={kind}
        onChange={(kind) => edit({ kind })}
        options={[
          { value: "upload", label: "Upload" },
          { value: "reference", label: "Reference" },
          { value: "catalog", label: "Catalog" },
        ]}
      />
      {kind === "upload" && (
        <DropZone
          aria-label="Drop a component"
          className={styles.drop}
          onDrop={({ items }) =>
            void items
              .find(isFileDropItem)
              ?.getFile()
              .then((file) => edit({ file }))
          }
        >
          <FileUp />
          {file ? (
            <span>
              <strong>{file.name}</strong> <Muted>{size(file.size)}</Muted>
            </span>
          ) : (
            <Muted>Drop a WebAssembly component here</Muted>
          )}
          <FileButton icon={undefined} accept={[".wasm"]} onFiles={([file]) => edit({ file })}>
            {file ? "Choose another" : "Choose a file"}
          </FileButton>
        </DropZone>
      )}
      {kind === "reference" && (
        <TextField
          label="URL or OCI reference"
          placeholder="oci://registry.example.com/weather:1.2.0"
          description="The host downloads it."
          mono
          isRequired
          value={source.reference}
          onChange={(reference) => edit({ reference })}
        />
      )}
      {kind === "catalog" && (
        <Catalog catalog={source.catalog} wanted={source.wanted} onChange={edit} />
      )}
    </>
  );
}
