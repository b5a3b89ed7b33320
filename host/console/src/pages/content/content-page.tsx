import { Music } from "lucide-react";
import type { ReactNode } from "react";
import { Tabs } from "#ui";
import { ServicePage } from "../../services/index.ts";
import { Catalog } from "./catalog.tsx";
import { Entitlements } from "./entitlements.tsx";

export default function ContentPage(): ReactNode {
  return (
    <ServicePage
      plugin="content"
      icon={Music}
      title="Content"
      description="Audio, images and animation packs, of which each device syncs what it may have."
    >
      {(service) => (
        <Tabs
          label="Content"
          tabs={[
            { id: "catalog", label: "Catalog", content: <Catalog service={service} /> },
            {
              id: "entitlements",
              label: "Entitlements",
              content: <Entitlements service={service} />,
            },
          ]}
        />
      )}
    </ServicePage>
  );
}
