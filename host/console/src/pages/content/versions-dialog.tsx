import type { ReactNode } from "react";
import { Badge, Button, Dialog, size, Table, Time, useAction } from "#ui";
import { Breakable } from "../../manage/index.ts";
import type { OfItem } from "./item.ts";

export function VersionsDialog(props: OfItem & { onClose: () => void }): ReactNode {
  const { service, item, onClose } = props;
  const choose = useAction((which: { locale: string; version: number }) =>
    service.call("edit", { id: item.id, ...which }),
  );
  const files = Object.entries(item.locales).flatMap(([locale, { current, versions }]) =>
    versions.toReversed().map((it) => ({ ...it, locale, isCurrent: it.version === current })),
  );
  return (
    <Dialog
      title={`Versions of ${item.id}`}
      description="Devices get the current one of their locale. The last 10 of each are kept."
      wide
      isDismissable
      onClose={onClose}
    >
      <Table
        label="Versions"
        rows={files}
        rowKey={({ locale, version }) => `${locale}/${version}`}
        columns={[
          { header: "Version", cell: ({ locale, version }) => `${locale} v${version}` },
          { header: "Type", cell: ({ mime_type }) => <Breakable>{mime_type}</Breakable> },
          { header: "Size", kind: "number", cell: (it) => size(it.size) },
          { header: "Uploaded", cell: ({ published_at }) => <Time at={published_at} /> },
          {
            header: "Current",
            kind: "actions",
            cell: ({ locale, version, isCurrent }) =>
              isCurrent ? (
                <Badge tone="success">Current</Badge>
              ) : (
                <Button
                  small
                  aria-label={`Make current: ${locale} v${version}`}
                  onPress={() => choose.mutate({ locale, version })}
                >
                  Make current
                </Button>
              ),
          },
        ]}
      />
    </Dialog>
  );
}
