import { Music } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Empty, Muted, Section, Table } from "#ui";
import { AddButton, Breakable, Named, Names, WhileAdding } from "../../manage/index.ts";
import { type OfService, Paged } from "../../services/index.ts";
import { type Item, KINDS } from "./item.ts";
import { ItemActions } from "./item-actions.tsx";
import { UploadDialog } from "./upload-dialog.tsx";

export function Catalog({ service }: OfService): ReactNode {
  return (
    <Section
      title="Catalog"
      description="An item has one current file in each of its locales."
      actions={<AddButton label="Upload" primary />}
    >
      <Paged<Item> service={service} method="catalog">
        {(items) => (
          <Table
            label="Catalog"
            rows={items}
            rowKey={({ id }) => id}
            empty={
              <Empty icon={Music} title="Nothing in the catalog yet">
                Upload a file. A device gets it at its next sync, if it is free or the device is
                entitled to it.
              </Empty>
            }
            columns={[
              {
                header: "Item",
                cell: ({ id, title }) => (
                  <Named name={<Breakable>{title}</Breakable>}>
                    {title !== id && <Breakable>{id}</Breakable>}
                  </Named>
                ),
              },
              { header: "Kind", cell: ({ kind }) => KINDS[kind] },
              {
                header: "Locales",
                cell: ({ locales }) => (
                  <Names
                    names={Object.entries(locales).map(([name, it]) => `${name} v${it.current}`)}
                  />
                ),
              },
              {
                header: "Access",
                cell: ({ free }) =>
                  free ? <Badge tone="success">Free</Badge> : <Muted>By entitlement</Muted>,
              },
              {
                header: "Actions",
                kind: "actions",
                cell: (item) => <ItemActions {...{ service, item }} />,
              },
            ]}
          />
        )}
      </Paged>
      <WhileAdding>{(close) => <UploadDialog service={service} onClose={close} />}</WhileAdding>
    </Section>
  );
}
