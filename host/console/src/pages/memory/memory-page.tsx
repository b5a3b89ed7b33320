import { Brain } from "lucide-react";
import type { ReactNode } from "react";
import { Tabs } from "#ui";
import { ServicePage } from "../../services/index.ts";
import { OwnFacts } from "./facts.tsx";
import { Lessons } from "./lessons.tsx";

export default function MemoryPage(): ReactNode {
  return (
    <ServicePage
      plugin="memory"
      icon={Brain}
      title="Memory"
      description="What agents remember of you between conversations, and what they have learnt from their runs."
    >
      {(service) => (
        <Tabs
          label="Memory"
          tabs={[
            { id: "facts", label: "About you", content: <OwnFacts service={service} /> },
            service.offers("lessons") && {
              id: "lessons",
              label: "Lessons",
              content: <Lessons service={service} />,
            },
          ]}
        />
      )}
    </ServicePage>
  );
}
