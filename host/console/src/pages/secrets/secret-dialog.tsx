import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import { Checkbox, Columns, FormDialog, ListField, Notice, plural, Select, TextField } from "#ui";
import { type Draft, NewNameField, useDraft } from "../../manage/index.ts";
import { isSharedKey, type SecretDraft, toDraft, toRequest } from "./secret-draft.ts";

const CONCEALED = { type: "password", autoComplete: "new-password" };

interface SecretDialogProps {
  edited?: Schemas["SecretSummary"];
  all: Schemas["SecretSummary"][];
  onClose: () => void;
}

export function SecretDialog({ edited, all, onClose }: SecretDialogProps): ReactNode {
  const workspace = useWorkspace();
  const draft = useDraft(toDraft(edited?.name ?? "", edited?.terms ?? {}));
  const { values, field } = draft;
  const { source, place } = values;
  const inSandbox = values.inSandbox && isSharedKey(values);
  const save = (): Promise<unknown> =>
    workspace.request("PUT", "/secrets/{secret}", {
      path: { secret: values.name.trim() },
      body: toRequest(values),
    });
  return (
    <FormDialog
      title={edited ? `Edit ${edited.name}` : "Add secret"}
      description={edited && "The host does not carry a value over to new terms, so give it again."}
      submit="Save"
      done="Secret saved"
      onSubmit={save}
      onClose={onClose}
    >
      {edited && edited.values > 0 && (
        <Notice tone="warning">
          Any change deletes the {plural(edited.values, "value")} that people have given.
        </Notice>
      )}
      <Columns>
        {!edited && <NewNameField taken={all} placeholder="API_KEY" autoFocus {...field("name")} />}
        <Select
          label="Kind"
          options={[
            { value: "key", label: "A key" },
            { value: "code", label: "OAuth, by consent" },
            { value: "client", label: "OAuth, as a client" },
          ]}
          {...field("source")}
        />
      </Columns>
      {source !== "client" && (
        <Checkbox
          label="Personal"
          description="Each caller gives their own."
          {...field("personal")}
        />
      )}
      {source !== "key" && <OAuthFields draft={draft} />}
      {isSharedKey(values) && (
        <>
          <TextField label="Value" {...CONCEALED} isRequired {...field("value")} />
          <Checkbox
            label="Give sandboxes the real value"
            description="A program in a plugin's own sandbox, such as an MCP server, gets the key itself and no placeholder. It can send it wherever it can reach."
            {...field("inSandbox")}
          />
        </>
      )}
      <ListField
        label="Hosts"
        description={`${inSandbox ? "The host itself sends it" : "It is sent"} to these and to no others, such as api.example.com or *.example.com`}
        isRequired={!inSandbox}
        {...field("hosts")}
      />
      <Columns>
        <Select
          label="Sent as"
          options={[
            { value: "usual", label: "The usual headers" },
            { value: "header", label: "One header" },
            { value: "query", label: "A query parameter" },
          ]}
          {...field("place")}
        />
        {place !== "usual" && (
          <TextField
            label={place === "header" ? "Header" : "Parameter"}
            mono
            isRequired
            {...field("placeName")}
          />
        )}
      </Columns>
    </FormDialog>
  );
}

function OAuthFields({ draft: { values, field } }: { draft: Draft<SecretDraft> }): ReactNode {
  const needsConsent = values.source === "code";
  return (
    <>
      {needsConsent && (
        <TextField
          label="Authorisation URL"
          description={`Register ${location.origin}/oauth/callback there as the redirect URI.`}
          type="url"
          mono
          isRequired
          {...field("authorizeUrl")}
        />
      )}
      <TextField label="Token URL" type="url" mono isRequired {...field("tokenUrl")} />
      <Columns>
        <TextField label="Client id" mono isRequired {...field("clientId")} />
        <TextField
          label="Client secret"
          placeholder={needsConsent ? "None for a public client" : undefined}
          {...CONCEALED}
          isRequired={!needsConsent}
          {...field("value")}
        />
      </Columns>
      <ListField label="Scopes" {...field("scopes")} />
    </>
  );
}
