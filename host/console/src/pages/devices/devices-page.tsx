import type { ReactNode } from "react";
import { useRights } from "#host";
import { Page, Tabs } from "#ui";
import { AddButton, WhileAdding } from "../../manage/index.ts";
import { DeviceList } from "./device-list.tsx";
import { PairDialog } from "./pair-dialog.tsx";
import { Registrations } from "./registrations.tsx";
import { Waiting } from "./waiting.tsx";

export default function DevicesPage(): ReactNode {
  const can = useRights();
  return (
    <Page
      title="Devices"
      description={`${can.manage ? "This workspace's" : "Your"} devices, which talk to agents and serve tools of their own.`}
      actions={<AddButton label="Pair a device" primary />}
    >
      {can.manage ? (
        <Tabs
          label="Devices"
          tabs={[
            { id: "devices", label: "Devices", content: <DeviceList /> },
            { id: "waiting", label: "Waiting", content: <Waiting /> },
            { id: "tokens", label: "Registration tokens", content: <Registrations /> },
          ]}
        />
      ) : (
        <DeviceList />
      )}
      <WhileAdding>{(close) => <PairDialog onClose={close} />}</WhileAdding>
    </Page>
  );
}
