import { Library } from "lucide-react";
import type { ReactNode } from "react";
import { Loaded, Tabs } from "#ui";
import { AddButton, WhileAdding } from "../../manage/index.ts";
import { type OfService, ServicePage, useFollowed, useMethod } from "../../services/index.ts";
import { AddDialog } from "./add-dialog.tsx";
import { DocumentTable } from "./document-table.tsx";
import type { Overview } from "./documents.ts";
import { Progress } from "./progress.tsx";
import { Search } from "./search.tsx";

export default function KnowledgePage(): ReactNode {
  return (
    <ServicePage
      plugin="knowledge"
      icon={Library}
      title="Knowledge"
      description="Documents that agents search and cite. Every member can search all of them."
      actions={(service) => service.offers("add") && <AddButton label="Add documents" primary />}
    >
      {(service) => <Knowledge service={service} />}
    </ServicePage>
  );
}

function Knowledge({ service }: OfService): ReactNode {
  useFollowed(service);
  const overview = useMethod<Overview>(service, "status");
  const hasModel = Boolean(overview.data?.embedding_model);
  return (
    <>
      <Loaded query={overview}>{(overview) => <Progress {...overview} />}</Loaded>
      <Tabs
        label="Knowledge"
        tabs={[
          service.offers("list") && {
            id: "documents",
            label: "Documents",
            content: <DocumentTable service={service} />,
          },
          service.offers("search") && {
            id: "search",
            label: "Search",
            content: <Search {...{ service, hasModel }} />,
          },
        ]}
      />
      {service.offers("add") && (
        <WhileAdding>{(close) => <AddDialog service={service} onClose={close} />}</WhileAdding>
      )}
    </>
  );
}
