import { HardDriveDownload } from "lucide-react";
import type { ReactNode } from "react";
import { Tabs } from "#ui";
import { AddButton, WhileAdding } from "../../manage/index.ts";
import { type OfService, ServicePage, useFollowed } from "../../services/index.ts";
import { Devices } from "./devices.tsx";
import { Releases } from "./releases.tsx";
import { PublishDialog } from "./signing-dialogs.tsx";

export default function UpdatesPage(): ReactNode {
  return (
    <ServicePage
      plugin="ota"
      icon={HardDriveDownload}
      title="Updates"
      description="Signed firmware, rolled out to devices in stages that halt by themselves."
      actions={() => <AddButton label="Publish" primary />}
    >
      {(service) => <Updates service={service} />}
    </ServicePage>
  );
}

function Updates({ service }: OfService): ReactNode {
  useFollowed(service);
  return (
    <>
      <Tabs
        label="Updates"
        tabs={[
          { id: "releases", label: "Releases", content: <Releases service={service} /> },
          { id: "devices", label: "Devices", content: <Devices service={service} /> },
        ]}
      />
      <WhileAdding>{(close) => <PublishDialog service={service} onClose={close} />}</WhileAdding>
    </>
  );
}
