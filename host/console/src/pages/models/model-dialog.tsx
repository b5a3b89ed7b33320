import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { tenon, useWorkspace, useWorkspaceQuery } from "#host";
import { Columns, Dialog, FormDialog, ListField, Loaded, NumberField, TextField } from "#ui";
import { MoreFields, NewNameField, useDraft } from "../../manage/index.ts";
import { toDraft } from "./model-draft.ts";
import { saveModel } from "./save-model.ts";
import { type Offer, ServiceFields, usualService } from "./service-fields.tsx";
import { TuningFields } from "./tuning-fields.tsx";

interface ModelDialogProps {
  /** Absent for a new one. */
  model?: Schemas["ModelSummary"];
  all: Schemas["ModelSummary"][];
  onClose: () => void;
}

export function ModelDialog(props: ModelDialogProps): ReactNode {
  const title = props.model ? `Edit ${props.model.name}` : "Add model";
  const offer = useWorkspaceQuery(
    ["models", "offer"],
    async (workspace, signal) => {
      const [{ plugins }, { secrets }] = await Promise.all([
        tenon.request("GET", "/v1/plugins", { signal }),
        workspace.request("GET", "/secrets", { signal }),
      ]);
      return { providers: plugins.filter(({ services }) => services.length > 0), secrets };
    },
    { gcTime: 0 },
  );
  if (offer.data) return <ModelForm title={title} offer={offer.data} {...props} />;
  return (
    <Dialog title={title} onClose={props.onClose}>
      <Loaded query={offer}>{() => null}</Loaded>
    </Dialog>
  );
}

interface ModelFormProps extends ModelDialogProps {
  title: string;
  offer: Offer;
}

function ModelForm({ title, offer, model, all, onClose }: ModelFormProps): ReactNode {
  const workspace = useWorkspace();
  const draft = useDraft(
    model
      ? toDraft(model.name, model.settings)
      : { ...toDraft("", { provider: "", model: "" }), ...usualService(offer, "openai") },
  );
  const { field } = draft;
  const others = all.map(({ name }) => name).filter((name) => name !== model?.name);
  return (
    <FormDialog
      title={title}
      submit="Save"
      done="Model saved"
      onSubmit={() => saveModel(workspace, draft.values)}
      onClose={onClose}
    >
      <Columns>
        {!model && <NewNameField taken={all} placeholder="smart" autoFocus {...field("name")} />}
        <TextField
          label="Model id"
          placeholder="As the vendor names it"
          mono
          isRequired
          {...field("model")}
        />
      </Columns>
      <ServiceFields draft={draft} offer={offer} />
      <Columns min={130}>
        <NumberField
          label="Input price"
          description="For a million tokens"
          minValue={0}
          {...field("inputPrice")}
        />
        <NumberField
          label="Output price"
          description="For a million tokens"
          minValue={0}
          {...field("outputPrice")}
        />
      </Columns>
      {others.length > 0 && (
        <ListField
          label="Fallbacks"
          description={`Tried in order when this one fails. Any of ${others.join(", ")}.`}
          {...field("fallbacks")}
        />
      )}
      <MoreFields label="More settings">
        <TuningFields draft={draft} />
      </MoreFields>
    </FormDialog>
  );
}
