import type { ReactNode } from "react";
import { tenon } from "#host";
import { Confirm, DialogButton, plural, Section, toast } from "#ui";

async function rotate(): Promise<void> {
  const { key_id, values } = await tenon.request("POST", "/v1/master-key/rotate");
  toast(`The master key is now ${key_id}, with ${plural(values, "value")} under it`);
}

export function MasterKey(): ReactNode {
  return (
    <Section
      title="The master key"
      description="It encrypts the secrets, OAuth tokens and signing keys of all workspaces."
      actions={
        <DialogButton label="Rotate the key">
          {(close) => (
            <Confirm
              title="Rotate the master key?"
              submit="Rotate"
              onSubmit={rotate}
              onClose={close}
            >
              <p>
                Every value is encrypted anew, and all end-user tokens end. The key's file is
                replaced, so keep a copy of the old key for any backup that was made with it.
              </p>
            </Confirm>
          )}
        </DialogButton>
      }
    />
  );
}
