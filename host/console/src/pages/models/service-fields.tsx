// Where a model is, and the key to it.

import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Columns, Select, TextField, urlOf } from "#ui";
import { type Draft, NewNameField } from "../../manage/index.ts";
import { type ModelDraft, NEW_KEY } from "./model-draft.ts";

/** What there is to choose from. */
export interface Offer {
  providers: Schemas["PluginSummary"][];
  secrets: Schemas["SecretSummary"][];
}

function servicesOf({ providers }: Offer, provider: string): Schemas["Service"][] {
  return providers.find(({ name }) => name === provider)?.services ?? [];
}

function valuesFor({ secrets }: Offer, service?: Schemas["Service"]): Partial<ModelDraft> {
  const keyName = service?.key ?? "";
  const stored = secrets.find(({ name }) => name === keyName);
  const fits = stored?.terms.hosts?.includes(urlOf(service?.base_url)?.host ?? "");
  const secret = keyName && !fits ? NEW_KEY : keyName;
  // A key that was typed for one vendor must not go to the next.
  return { baseUrl: service?.base_url ?? "", secret, key: "", keyName: stored ? "" : keyName };
}

export function usualService(offer: Offer, provider: string): Partial<ModelDraft> {
  return { provider, ...valuesFor(offer, servicesOf(offer, provider)[0]) };
}

export function ServiceFields({
  draft,
  offer,
}: {
  draft: Draft<ModelDraft>;
  offer: Offer;
}): ReactNode {
  const { values, field, change } = draft;
  const services = servicesOf(offer, values.provider);
  const at = (url: string): Schemas["Service"] | undefined =>
    services.find((service) => service.base_url === url);
  const url = urlOf(values.baseUrl);
  return (
    <>
      <Columns min={130}>
        <Select
          label="Provider"
          options={offer.providers.map(({ name }) => name)}
          value={values.provider}
          onChange={(provider) => change(usualService(offer, provider))}
        />
        <Select
          label="Service"
          options={[
            ...services.map((service) => ({ value: service.base_url, label: service.name })),
            { value: "", label: "Another" },
          ]}
          value={at(values.baseUrl)?.base_url ?? ""}
          onChange={(chosen) => change(valuesFor(offer, at(chosen)))}
        />
      </Columns>
      <TextField label="Base URL" type="url" mono isRequired {...field("baseUrl")} />
      <Select
        label="Key"
        options={[
          { value: NEW_KEY, label: "A new key" },
          ...offer.secrets.map(({ name }) => ({ value: name, label: `The secret ${name}` })),
          { value: "", label: "No key" },
        ]}
        {...field("secret")}
      />
      {values.secret === NEW_KEY && (
        <Columns>
          <TextField
            label="API key"
            description={
              url && `Sent only to ${url.host}${url.protocol === "http:" ? ", unencrypted" : ""}`
            }
            type="password"
            autoComplete="new-password"
            isRequired
            {...field("key")}
          />
          <NewNameField label="Keep it as the secret" taken={offer.secrets} {...field("keyName")} />
        </Columns>
      )}
    </>
  );
}
