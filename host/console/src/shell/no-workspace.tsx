import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { tenon } from "#host";
import { Button, Form, TextField, useNavigate } from "#ui";
import { signOut } from "./account-menu.tsx";
import { Doorway } from "./doorway.tsx";

interface NoWorkspaceProps {
  me: Schemas["Identity"];
  /** The one that the address names. */
  asked?: string;
  /** One that the person can enter. */
  usual?: string;
}

export function NoWorkspace({ me, asked, usual }: NoWorkspaceProps): ReactNode {
  const navigate = useNavigate();
  const [name, setName] = useState("default");
  return (
    <Doorway
      title={usual ? "No such workspace" : "No workspace yet"}
      footer={`Signed in as ${me.who}.`}
    >
      {usual ? (
        <>
          <p>
            There is no workspace <code>{asked}</code>, or you have no role in it.
          </p>
          <Button variant="primary" onPress={() => navigate(`/w/${usual}`)}>
            Go to {usual}
          </Button>
        </>
      ) : me.host_admin ? (
        <Form
          submit="Create workspace"
          onSubmit={() => tenon.request("POST", "/v1/workspaces", { body: { name } })}
          onDone={(created) => navigate(`/w/${created.name}`)}
        >
          <TextField label="Name" isRequired mono value={name} onChange={setName} />
        </Form>
      ) : (
        <p>You have no role in any workspace. Ask an administrator to give you one.</p>
      )}
      <Button onPress={signOut}>Sign out</Button>
    </Doorway>
  );
}
