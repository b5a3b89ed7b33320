import { keepPreviousData } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { type ReactNode, useEffect } from "react";
import { useWorkspaceQuery } from "#host";
import { Facts, Link, Loaded, Muted, Page, Time, useNavigate, useParam } from "#ui";
import { Breakable } from "../../manage/index.ts";
import { agentPath } from "../agents/path.ts";
import { DeclaredTools } from "./declared-tools.tsx";
import { DeviceActions } from "./device-actions.tsx";
import { POLLED, Presence } from "./presence.tsx";

export default function DevicePage(): ReactNode {
  const path = { device: useParam("device") };
  const navigate = useNavigate();
  const query = useWorkspaceQuery(
    ["devices", path.device],
    (workspace, signal) => workspace.request("GET", "/devices/{device}", { path, signal }),
    { ...POLLED, placeholderData: keepPreviousData },
  );
  // A name finds a device only until it is renamed, so the address takes its id. What was read
  // earlier under that name may be another device.
  const id = query.isSuccess && query.isFetchedAfterMount && query.data.id;
  useEffect(() => {
    if (id && id !== path.device) navigate(`/devices/${id}`, { replace: true });
  }, [id, path.device, navigate]);
  const leave = (): void => navigate("/devices", { replace: true });
  return (
    <Page
      title={query.data?.name ?? "Device"}
      back={{ href: "/devices", label: "Devices" }}
      actions={query.data && <DeviceActions device={query.data} onRemoved={leave} />}
    >
      <Loaded query={query}>
        {(device) => (
          <>
            <About device={device} />
            <DeclaredTools device={device} />
          </>
        )}
      </Loaded>
    </Page>
  );
}

function About({ device }: { device: Schemas["Device"] }): ReactNode {
  const { id, key, owner, agent, tools = [], created_at } = device;
  return (
    <Facts
      facts={{
        Status: <Presence of={device} />,
        Owner: owner ?? <Muted>Nobody</Muted>,
        Agent: agent ? <Link href={agentPath(agent)}>{agent}</Link> : <Muted>None</Muted>,
        "May call": tools.length > 0 && <code>{tools.join(", ")}</code>,
        Joined: <Time at={created_at} exact />,
        "In records": <code>device:{id}</code>,
        "Public key": (
          <Breakable>
            <code>{key}</code>
          </Breakable>
        ),
      }}
    />
  );
}
