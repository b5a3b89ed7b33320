import { type ReactNode, useState } from "react";
import { useWorkspace, type Workspace } from "#host";
import {
  Checkbox,
  Columns,
  FileButton,
  FormDialog,
  Muted,
  Row,
  Select,
  size,
  TextField,
} from "#ui";
import { Breakable, filled, useDraft } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import { FREE, type Item, KINDS } from "./item.ts";

interface UploadDialogProps extends OfService {
  /** The one to add to. Absent, the form names one. */
  item?: Item;
  onClose: () => void;
}

export function UploadDialog({ service, item, onClose }: UploadDialogProps): ReactNode {
  const workspace = useWorkspace();
  const [file, setFile] = useState<File>();
  const locales = Object.keys(item?.locales ?? { any: true });
  const { values, field, change } = useDraft({
    id: item?.id ?? "",
    locale: locales.length === 1 ? locales.join() : "",
    kind: item?.kind ?? "",
    title: "",
    free: false,
  });
  const choose = ([chosen]: File[]): void => {
    if (!chosen) return;
    setFile(chosen);
    change({ id: values.id || idFor(chosen), kind: values.kind || kindOf(chosen) });
  };
  const upload = (): Promise<unknown> =>
    put(workspace, {
      path: { service: service.name, path: `items/${values.id.trim()}/${values.locale.trim()}` },
      // What is left out stays as it is, for an item that the catalog has.
      query: {
        mime_type: filled(file?.type ?? ""),
        kind: values.kind,
        title: filled(values.title),
        free: values.free || undefined,
      },
      body: file,
    });
  return (
    <FormDialog
      title={item ? `Upload to ${item.id}` : "Upload a file"}
      description="If the item has that locale already, the file becomes its next version."
      submit="Upload"
      done="The file is in the catalog"
      isDisabled={!file}
      onSubmit={upload}
      onClose={onClose}
    >
      <Row>
        <FileButton onFiles={choose}>Choose a file</FileButton>
        {file && (
          <Breakable>
            {file.name} <Muted>{size(file.size)}</Muted>
          </Breakable>
        )}
      </Row>
      <Columns>
        {!item && (
          <TextField
            label="Id"
            description="Devices and entitlements name it by this."
            mono
            isRequired
            validate={plainName}
            {...field("id")}
          />
        )}
        <TextField
          label="Locale"
          description="Such as fr or pt-BR. Where none fits, a device gets any."
          mono
          isRequired
          validate={plainName}
          {...field("locale")}
        />
      </Columns>
      {!item && (
        <>
          <Columns>
            <TextField label="Title" placeholder={values.id} {...field("title")} />
            <Select
              label="Kind"
              options={Object.entries(KINDS).map(([value, label]) => ({ value, label }))}
              isRequired
              {...field("kind")}
            />
          </Columns>
          <Checkbox {...FREE} {...field("free")} />
        </>
      )}
    </FormDialog>
  );
}

/** Both are parts of a path, so the service would not see the slash or the dots that are wrong. */
function plainName(typed: string): string | undefined {
  if (!typed || /^[a-z\d][\w.-]{0,63}$/i.test(typed.trim())) return undefined;
  return "It has up to 64 letters, digits, -, _ and ., and begins with a letter or a digit.";
}

function idFor({ name }: File): string {
  const words = name.replace(/\.[^.]*$/, "").match(/[a-z\d]+/gi) ?? [];
  return words.join("-").toLowerCase().slice(0, 64);
}

function kindOf({ type }: File): string {
  return ["audio", "image"].find((kind) => type.startsWith(`${kind}/`)) ?? "";
}

/** The query is the service's own, so the client's types, which are the host's, cannot have it. */
function put(workspace: Workspace, call: object): Promise<unknown> {
  const untyped = workspace as { request(...request: [string, string, object]): Promise<unknown> };
  return untyped.request("PUT", "/services/{service}/http/{path}", call);
}
