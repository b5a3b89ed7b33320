import { keepPreviousData, useInfiniteQuery } from "@tanstack/react-query";
import { Library } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import {
  Badge,
  Button,
  count,
  Empty,
  Loaded,
  Muted,
  Row,
  SearchField,
  Segments,
  Sentence,
  Stack,
  Table,
  Time,
  useSearchParam,
} from "#ui";
import { AddButton, Breakable, filled, Named, Names } from "../../manage/index.ts";
import type { OfService, Service } from "../../services/index.ts";
import { DocumentActions } from "./document-actions.tsx";
import type { Document } from "./documents.ts";

const VIEWS = [
  { value: "", label: "All" },
  { value: "ready", label: "Ready" },
  { value: "pending", label: "Waiting" },
  { value: "failed", label: "Failed" },
];

interface Listing {
  items: Document[];
  next: string | null;
}

/** With a tag, a page may be empty and still not be the last. */
async function list(
  service: Service,
  asked: { status?: string; tag?: string; after: string | null },
  signal: AbortSignal,
): Promise<Listing> {
  let page: Listing = { items: [], next: asked.after };
  do page = await service.call<Listing>("list", { ...asked, after: page.next }, signal);
  while (page.items.length === 0 && page.next);
  return page;
}

export function DocumentTable({ service }: OfService): ReactNode {
  const workspace = useWorkspace();
  const [status, setStatus] = useSearchParam("status");
  const [tag, setTag] = useSearchParam("tag");
  const filter = { status: filled(status), tag: filled(tag) };
  const documents = useInfiniteQuery({
    queryKey: ["workspace", workspace.name, "services", service.name, "list", filter],
    queryFn: ({ pageParam: after, signal }) => list(service, { ...filter, after }, signal),
    initialPageParam: null as string | null,
    getNextPageParam: ({ next }) => next,
    select: ({ pages }) => pages.flatMap(({ items }) => items),
    placeholderData: keepPreviousData,
  });
  const empty =
    status || tag ? (
      <Empty icon={Library} title="No document matches" />
    ) : (
      <Empty
        icon={Library}
        title="No documents yet"
        action={service.offers("add") && <AddButton label="Add a document" />}
      >
        It reads text, Markdown, PDF, Word, Excel, CSV and HTML, from files and from URLs.
      </Empty>
    );
  return (
    <Stack>
      <Row justify="between">
        <Segments label="Status" options={VIEWS} value={status} onChange={setStatus} />
        <SearchField label="Filter by a tag" value={tag} onChange={setTag} />
      </Row>
      <Loaded query={documents}>
        {(rows) => (
          <Table
            label="Documents"
            rows={rows}
            rowKey={({ id }) => id}
            empty={empty}
            columns={[
              {
                header: "Document",
                cell: ({ title, source, added_by }) => (
                  <Breakable>
                    <Named name={title ?? source}>
                      {title && `${source} · `}added by {added_by}
                    </Named>
                  </Breakable>
                ),
              },
              { header: "Status", cell: (document) => <State {...document} /> },
              {
                header: "Tags",
                cell: ({ tags }) =>
                  tags.length > 0 && (
                    <Breakable>
                      <Names names={tags} />
                    </Breakable>
                  ),
              },
              { header: "Passages", kind: "number", cell: ({ passages }) => count(passages) },
              { header: "Updated", hideOnPhone: true, cell: (it) => <Time at={it.updated_at} /> },
              {
                header: "Actions",
                kind: "actions",
                cell: (document) => <DocumentActions {...{ service, document }} />,
              },
            ]}
          />
        )}
      </Loaded>
      {documents.hasNextPage && (
        <Button
          isPending={documents.isFetchingNextPage}
          onPress={() => void documents.fetchNextPage()}
        >
          Show more
        </Button>
      )}
    </Stack>
  );
}

function State({ status, error, notes, indexed, passages }: Document): ReactNode {
  const badges = {
    pending: <Badge>Waiting</Badge>,
    indexing: (
      <Badge tone="accent">
        Indexing {count(indexed)} of {count(passages)}
      </Badge>
    ),
    ready: <Badge tone="success">Ready</Badge>,
    failed: <Badge tone="danger">Failed</Badge>,
  };
  return (
    <Stack gap={1}>
      {badges[status]}
      {error && (
        <Breakable>
          <Sentence text={error} />
        </Breakable>
      )}
      {error && passages > 0 && <Muted>What was read before can still be found.</Muted>}
      {[...new Set(notes)].map((note) => (
        <Muted key={note}>
          <Sentence text={note} />
        </Muted>
      ))}
    </Stack>
  );
}
