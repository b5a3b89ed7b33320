import { Ticket } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Empty, Muted, Section, Table, Time } from "#ui";
import { AddButton, Breakable, Named, RowMenu, removal, WhileAdding } from "../../manage/index.ts";
import { type OfService, Paged, useHolderNames } from "../../services/index.ts";
import { EntitleDialog } from "./entitle-dialog.tsx";

interface Holding {
  holder: string;
  entitlements: { items: string; expires_at: string | null }[];
}

export function Entitlements({ service }: OfService): ReactNode {
  return (
    <Section
      title="Entitlements"
      description="Who gets the items that are not free. A device has its own and its owner's."
      actions={<AddButton label="Add entitlement" primary />}
    >
      <Paged<Holding> service={service} method="entitlements">
        {(holdings) => <EntitlementTable {...{ service, holdings }} />}
      </Paged>
      <WhileAdding>{(close) => <EntitleDialog service={service} onClose={close} />}</WhileAdding>
    </Section>
  );
}

function EntitlementTable({ service, holdings }: OfService & { holdings: Holding[] }): ReactNode {
  const nameOf = useHolderNames();
  return (
    <Table
      label="Entitlements"
      rows={holdings.flatMap(({ holder, entitlements }) =>
        entitlements.map((it) => ({ holder, ...it })),
      )}
      rowKey={({ holder, items }) => `${holder} ${items}`}
      empty={
        <Empty icon={Ticket} title="No entitlements">
          Devices get only the free items.
        </Empty>
      }
      columns={[
        {
          header: "Holder",
          cell: ({ holder }) => (
            <Named
              name={<Breakable>{nameOf(holder)}</Breakable>}
              badge={holder.startsWith("device:") && <Badge>Device</Badge>}
            />
          ),
        },
        { header: "Items", cell: ({ items }) => <code>{items}</code> },
        {
          header: "Ends",
          cell: ({ expires_at }) => (expires_at ? <Time at={expires_at} /> : <Muted>Never</Muted>),
        },
        {
          header: "Actions",
          kind: "actions",
          cell: ({ holder, items }) => {
            const name = `${items} of ${nameOf(holder)}`;
            const warning =
              "Downloads are refused at once, and devices drop those items at their next sync.";
            const remove = (): Promise<unknown> => service.call("revoke", { holder, items });
            return (
              <RowMenu of={name} actions={[removal({ verb: "Revoke", name, warning, remove })]} />
            );
          },
        },
      ]}
    />
  );
}
