import type { Schemas } from "@tenon/client";
import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, count, Empty, Link, LinkButton, Loaded, Page, plural, Table } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { useServices } from "../../services/index.ts";
import { MOST_LETTERS, useDeadLetters } from "./dead-letters.tsx";
import { SiteLink } from "./site-link.tsx";

export default function ServicesPage(): ReactNode {
  return (
    <Page
      title="Services"
      description="Plugins that keep data of their own, with methods for agents, people and devices."
    >
      <Loaded query={useServices()}>{(services) => <ServiceTable services={services} />}</Loaded>
    </Page>
  );
}

function ServiceTable({ services }: { services: Schemas["ServiceSummary"][] }): ReactNode {
  const can = useRights();
  return (
    <Table
      label="Services"
      rows={services}
      rowKey={({ name }) => name}
      empty={
        <Empty
          icon={Server}
          title="No service is enabled"
          action={can.manage && <LinkButton href="/plugins">See the plugins</LinkButton>}
        >
          Knowledge, memory and skills are built in. An admin enables them as any plugin.
        </Empty>
      }
      columns={[
        {
          header: "Service",
          cell: ({ name, plugin }) => (
            <Named
              name={<Link href={`/services/${name}`}>{name}</Link>}
              badge={can.manage && <LetterCount name={name} />}
            >
              {plugin !== name && `A copy of ${plugin}`}
            </Named>
          ),
        },
        { header: "About", cell: ({ description }) => <Breakable>{description}</Breakable> },
        { header: "Version", hideOnPhone: true, cell: ({ version }) => version },
        { header: "Methods", kind: "number", cell: ({ methods }) => count(methods.length) },
        services.some(({ url }) => url) && {
          header: "Site",
          cell: (service) => <SiteLink service={service} />,
        },
      ]}
    />
  );
}

function LetterCount({ name }: { name: string }): ReactNode {
  const letters = useDeadLetters(name).data?.length;
  if (!letters) return null;
  return (
    <Badge tone="danger">
      {letters === MOST_LETTERS && "At least "}
      {plural(letters, "dead letter")}
    </Badge>
  );
}
