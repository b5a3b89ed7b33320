import type { Schemas } from "@tenon/client";
import { type ReactNode, useEffect, useMemo } from "react";
import { Redirect, Router, useRoute } from "wouter";
import { tenon, useHostQuery } from "#host";
import { Button, ErrorNotice } from "#ui";
import { ScopeContext } from "../host/scope.ts";
import { Doorway } from "./doorway.tsx";
import { Frame } from "./frame.tsx";
import { NoWorkspace } from "./no-workspace.tsx";

const LAST_WORKSPACE = "tenon.workspace";

/** Finds out who is here, and puts them in a workspace. */
export function SignedIn(): ReactNode {
  const asked = useRoute("/w/:workspace/*?")[1]?.workspace;
  const { data, error, isFetching, refetch } = useHostQuery(
    ["scope"],
    async (tenon, signal) => {
      const [me, { workspaces }] = await Promise.all([
        tenon.me({ signal }),
        tenon.request("GET", "/v1/workspaces", { signal }),
      ]);
      return { me, names: workspaces.map(({ name }) => name) };
    },
    // A role can be changed at any time.
    { refetchInterval: 30_000 },
  );
  if (!data) {
    return (
      error && (
        <Doorway title="Tenon">
          <ErrorNotice error={error} />
          <Button isPending={isFetching} onPress={() => void refetch()}>
            Try again
          </Button>
        </Doorway>
      )
    );
  }
  const { me, names } = data;
  if (asked && names.includes(asked)) {
    return <InWorkspace key={asked} me={me} name={asked} names={names} />;
  }
  const usual = [localStorage.getItem(LAST_WORKSPACE), "default", ...names].find(
    (name) => name && names.includes(name),
  );
  if (usual && !asked) return <Redirect to={`/w/${usual}`} replace />;
  return <NoWorkspace me={me} asked={asked} usual={usual ?? undefined} />;
}

interface InWorkspaceProps {
  me: Schemas["Identity"];
  name: string;
  names: string[];
}

function InWorkspace({ me, name, names }: InWorkspaceProps): ReactNode {
  const workspace = useMemo(() => tenon.workspace(name), [name]);
  const scope = useMemo(() => ({ me, workspace }), [me, workspace]);
  useEffect(() => localStorage.setItem(LAST_WORKSPACE, name), [name]);
  return (
    <ScopeContext value={scope}>
      <Router base={`/w/${name}`}>
        <Frame workspaces={names} />
      </Router>
    </ScopeContext>
  );
}
