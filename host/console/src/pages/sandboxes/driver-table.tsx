import type { Schemas } from "@tenon/client";
import { Puzzle } from "lucide-react";
import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, count, Empty, Link, LinkButton, Muted, Notice, Sentence, Table } from "#ui";
import { Named } from "../../manage/index.ts";
import { driverInBrief } from "./words.ts";

export function DriverTable({ drivers }: { drivers: Schemas["SandboxDriver"][] }): ReactNode {
  const can = useRights();
  return (
    <>
      <Table
        label="Drivers"
        rows={drivers}
        rowKey={({ name }) => name}
        empty={
          <Empty
            icon={Puzzle}
            title="No driver is enabled"
            action={
              can.manage && <LinkButton href="/plugins?tab=drivers">Enable a driver</LinkButton>
            }
          >
            A driver is a plugin that makes sandboxes. Without one, no script runs.
          </Empty>
        }
        columns={[
          {
            header: "Driver",
            cell: ({ name, plugin, problem }) => (
              <Named
                name={<Link href={`/plugins/${name}`}>{name}</Link>}
                badge={problem && <Badge tone="danger">Not working</Badge>}
              >
                {plugin !== name && `Copy of ${plugin}`}
              </Named>
            ),
          },
          { header: "Runs", cell: ({ traits }) => driverInBrief(traits) },
          drivers.some(({ image }) => image) && {
            header: "Image",
            cell: ({ image }) => image && <code>{image}</code>,
          },
          {
            header: "Sandboxes",
            kind: "number",
            cell: ({ sandboxes, most }) =>
              most == null ? (
                <Muted>One for each script</Muted>
              ) : (
                `${count(sandboxes)} of ${count(most)}`
              ),
          },
          { header: "Warm", kind: "number", cell: ({ warm }) => count(warm) },
        ]}
      />
      {drivers.map(
        ({ name, problem }) =>
          problem && (
            <Notice key={name} tone="danger" title={`${name} is not working`}>
              {problem.split("\n").map((line) => (
                <div key={line}>
                  <Sentence text={line} />
                </div>
              ))}
            </Notice>
          ),
      )}
    </>
  );
}
