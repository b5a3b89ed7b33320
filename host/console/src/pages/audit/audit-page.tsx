import { useInfiniteQuery } from "@tanstack/react-query";
import type { Schemas } from "@tenon/client";
import { ScrollText } from "lucide-react";
import type { ReactNode } from "react";
import { tenon, useRights, useWorkspace } from "#host";
import {
  Button,
  Empty,
  Loaded,
  Muted,
  Page,
  Row,
  Segments,
  Stack,
  Table,
  Time,
  useSearchParam,
} from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import { Filters, useFilter } from "./filters.tsx";

const PAGE = 50;

export default function AuditPage(): ReactNode {
  const can = useRights();
  const workspace = useWorkspace();
  const [scope, setScope] = useSearchParam("scope");
  const ofHost = can.manageHost && scope === "host";
  const filter = useFilter();
  const log = useInfiniteQuery({
    queryKey: ["audit", ofHost || workspace.name, filter],
    queryFn: ({ pageParam: before, signal }) => {
      const call = { query: { ...filter, before, limit: PAGE }, signal };
      return ofHost
        ? tenon.request("GET", "/v1/audit", call)
        : workspace.request("GET", "/audit", call);
    },
    initialPageParam: undefined as number | undefined,
    getNextPageParam: ({ older }) => older,
    select: ({ pages }) => pages.flatMap(({ entries }) => entries.toReversed()),
  });
  return (
    <Page
      title="Audit log"
      description="Every administrative change, newest first. No entry can be changed, and none holds a secret."
      actions={
        can.manageHost && (
          <Segments
            label="Scope"
            options={[
              { value: "workspace", label: "This workspace" },
              { value: "host", label: "The whole host" },
            ]}
            value={ofHost ? "host" : "workspace"}
            onChange={setScope}
          />
        )
      }
    >
      <Stack>
        <Filters />
        <Loaded query={log}>
          {(entries) => <Entries entries={entries} ofHost={ofHost} isPartial={log.hasNextPage} />}
        </Loaded>
        {log.hasNextPage && (
          <Row>
            <Button isPending={log.isFetchingNextPage} onPress={() => void log.fetchNextPage()}>
              Show older
            </Button>
          </Row>
        )}
      </Stack>
    </Page>
  );
}

interface EntriesProps {
  entries: Schemas["AuditEntry"][];
  ofHost: boolean;
  /** The host stops a search after a second, so there may be more where it has found nothing yet. */
  isPartial: boolean;
}

function Entries({ entries, ofHost, isPartial }: EntriesProps): ReactNode {
  return (
    <Table
      label="Audit log"
      rows={entries}
      rowKey={({ id }) => id}
      empty={
        <Empty
          icon={ScrollText}
          title={isPartial ? "No recent entry matches" : "No entry matches"}
        />
      }
      columns={[
        {
          header: "Action",
          cell: ({ action, target }) => (
            <Named name={<span className="mono">{action}</span>}>
              <Breakable>{target}</Breakable>
            </Named>
          ),
        },
        {
          header: "Change",
          cell: (entry) => (entry.before ?? entry.after) && <Change {...entry} />,
        },
        ofHost && { header: "Workspace", cell: ({ workspace }) => workspace },
        {
          header: "Who",
          cell: ({ who, token }) => (
            <span title={token ? `With the token ${token}` : undefined}>{who}</span>
          ),
        },
        { header: "When", kind: "number", cell: ({ at }) => <Time at={at} exact /> },
      ]}
    />
  );
}

function Change({ before, after }: Schemas["AuditEntry"]): ReactNode {
  return (
    <Breakable>
      {after}
      {before && after && <br />}
      {before && <Muted>Was {before}</Muted>}
    </Breakable>
  );
}
