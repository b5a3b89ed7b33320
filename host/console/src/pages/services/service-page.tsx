import type { Schemas } from "@tenon/client";
import { Server } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, Empty, Facts, Link, Loaded, Page, Prose, Row, Section, Table, useParam } from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { useServices } from "../../services/index.ts";
import { DeadLetters } from "./dead-letters.tsx";
import { SiteLink } from "./site-link.tsx";

const CALLERS: Record<Schemas["Callers"], string> = {
  agent: "Agents",
  member: "Members",
  admin: "Admins",
  device: "Devices",
};

export default function ServicePage(): ReactNode {
  const name = useParam("name");
  const can = useRights();
  const services = useServices();
  const service = services.data?.find((it) => it.name === name);
  return (
    <Page
      title={name}
      back={{ href: "/services", label: "Services" }}
      description={service?.description}
    >
      <Loaded query={services}>
        {() =>
          service ? (
            <>
              <Facts
                facts={{
                  Plugin: <Link href={`/plugins/${name}`}>{service.plugin}</Link>,
                  Version: service.version,
                  "Version of its data": service.data_version,
                  Site: service.url && <SiteLink service={service} />,
                }}
              />
              {can.manage && <DeadLetters name={name} />}
              <Methods methods={service.methods} />
            </>
          ) : (
            <Empty icon={Server} title="No service of this name is enabled" />
          )
        }
      </Loaded>
    </Page>
  );
}

function Methods({ methods }: Pick<Schemas["ServiceSummary"], "methods">): ReactNode {
  return (
    <Section
      title="Methods"
      description="One that is for agents is also a tool, which any member can call."
    >
      <Table
        label="Methods"
        rows={methods}
        rowKey={({ name }) => name}
        empty={<Empty title="No methods">It offers none here, or policy denies them all.</Empty>}
        columns={[
          {
            header: "Method",
            cell: ({ name, read_only }) => (
              <Named name={<code>{name}</code>}>{read_only && "Read-only"}</Named>
            ),
          },
          {
            header: "About",
            cell: ({ description }) => (
              <Breakable>
                <Prose text={description} />
              </Breakable>
            ),
          },
          {
            header: "For",
            cell: ({ callers }) => (
              <Row>
                {callers.map((kind) => (
                  <Badge key={kind}>{CALLERS[kind]}</Badge>
                ))}
              </Row>
            ),
          },
        ]}
      />
    </Section>
  );
}
