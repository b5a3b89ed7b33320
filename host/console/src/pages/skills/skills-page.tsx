import { GraduationCap } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Empty, Link, Loaded, Row, Table } from "#ui";
import { AddButton, Breakable, WhileAdding } from "../../manage/index.ts";
import { type OfService, ServicePage, useMethod } from "../../services/index.ts";
import { AddDialog } from "./add-dialog.tsx";
import type { Skill } from "./skill.ts";
import { SkillActions } from "./skill-actions.tsx";

export default function SkillsPage(): ReactNode {
  return (
    <ServicePage
      plugin="skills"
      icon={GraduationCap}
      title="Skills"
      description="Instructions and scripts that an agent loads when it needs them."
      actions={(service) => service.offers("add") && <AddButton label="Add skill" primary />}
    >
      {(service) => (
        <>
          <SkillTable service={service} />
          {service.offers("add") && (
            <WhileAdding>{(close) => <AddDialog service={service} onClose={close} />}</WhileAdding>
          )}
        </>
      )}
    </ServicePage>
  );
}

function SkillTable({ service }: OfService): ReactNode {
  const skills = useMethod<Skill[]>(service, "list");
  const mayAdd = service.offers("add");
  return (
    <Loaded query={skills}>
      {(rows) => (
        <Table
          label="Skills"
          rows={rows}
          rowKey={({ name }) => name}
          empty={
            <Empty
              icon={GraduationCap}
              title="No skills yet"
              action={mayAdd && <AddButton label="Add a skill" />}
            >
              A skill is a folder with a SKILL.md. {!mayAdd && "An admin can add one."}
            </Empty>
          }
          columns={[
            {
              header: "Skill",
              cell: ({ name }) => (
                <Link href={service.href(`/skills/${encodeURIComponent(name)}`)}>{name}</Link>
              ),
            },
            { header: "About", cell: ({ description }) => <Breakable>{description}</Breakable> },
            {
              header: "Version",
              cell: ({ version, latest }) => (
                <Row>
                  {version}
                  {version < latest && <Badge tone="warning">{latest} is newer</Badge>}
                </Row>
              ),
            },
            service.offers("remove") && {
              header: "Actions",
              kind: "actions",
              cell: ({ name }) => <SkillActions {...{ service, name }} />,
            },
          ]}
        />
      )}
    </Loaded>
  );
}
