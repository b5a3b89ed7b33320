import type { ReactNode } from "react";
import { Badge, Button, count, Row, Section, Table, Time, useAction } from "#ui";
import { Named } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import type { Version } from "./skill.ts";

interface VersionsProps extends OfService {
  versions: Version[];
  active: number | undefined;
  shown: number;
  onShow: (version: string) => void;
}

export function Versions({ service, versions, active, shown, onShow }: VersionsProps): ReactNode {
  const activate = useAction(
    ({ name, version }: Version) => service.call("activate", { name, version }),
    "Agents now get that version",
  );
  return (
    <Section title="Versions" description="The last 20 are kept.">
      <Table
        label="Versions"
        rows={versions}
        rowKey={({ version }) => version}
        columns={[
          {
            header: "Version",
            cell: ({ version }) => (
              <Named
                name={`Version ${version}`}
                badge={version === active && <Badge tone="success">Active</Badge>}
              />
            ),
          },
          { header: "Files", cell: ({ files }) => count(Object.keys(files).length) },
          { header: "Added", cell: ({ added_at }) => <Time at={added_at} /> },
          { header: "By", cell: ({ added_by }) => added_by },
          {
            header: "Actions",
            kind: "actions",
            cell: (it) => (
              <Row>
                {it.version !== shown && (
                  <Button
                    small
                    aria-label={`Show version ${it.version}`}
                    onPress={() => onShow(String(it.version))}
                  >
                    Show
                  </Button>
                )}
                {it.version !== active && service.offers("activate") && (
                  <Button
                    small
                    aria-label={`Activate version ${it.version}`}
                    isPending={activate.isPending && activate.variables === it}
                    onPress={() => activate.mutate(it)}
                  >
                    Activate
                  </Button>
                )}
              </Row>
            ),
          },
        ]}
      />
    </Section>
  );
}
