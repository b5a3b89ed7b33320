import { useInfiniteQuery } from "@tanstack/react-query";
import type { ReactNode } from "react";
import { useWorkspace } from "#host";
import {
  Badge,
  Button,
  CodeBlock,
  Dialog,
  DialogButton,
  Empty,
  Loaded,
  Section,
  Stack,
  size,
  Table,
} from "#ui";
import { Breakable, Named } from "../../manage/index.ts";
import type { OfService } from "../../services/index.ts";
import type { Version } from "./skill.ts";

type OfVersion = OfService & { of: Version };

export function Files({ service, of }: OfVersion): ReactNode {
  return (
    <Section title="Files">
      <Table
        label="Files"
        rows={Object.entries(of.files).map(([path, file]) => ({ path, ...file }))}
        rowKey={({ path }) => path}
        columns={[
          {
            header: "Path",
            cell: ({ path, executable }) => (
              <Named
                name={<Breakable>{path}</Breakable>}
                badge={executable && <Badge>Executable</Badge>}
              />
            ),
          },
          { header: "Size", kind: "number", cell: (file) => size(file.size) },
          service.offers("read") && {
            header: "Actions",
            kind: "actions",
            cell: ({ path }) => (
              <DialogButton small label="View" aria-label={`View ${path}`}>
                {(close) => <FileDialog {...{ service, of, path }} onClose={close} />}
              </DialogButton>
            ),
          },
        ]}
      />
    </Section>
  );
}

interface TextPage {
  content: string;
  next_offset?: number;
}

function FileDialog(props: OfVersion & { path: string; onClose: () => void }): ReactNode {
  const { service, of, path, onClose } = props;
  const workspace = useWorkspace();
  const file = { name: of.name, version: of.version, path };
  const text = useInfiniteQuery({
    queryKey: ["workspace", workspace.name, "services", service.name, "read", file],
    queryFn: ({ pageParam: offset, signal }) =>
      service.call<TextPage>("read", { ...file, offset }, signal),
    initialPageParam: 0,
    getNextPageParam: ({ next_offset }) => next_offset,
    select: ({ pages }) => pages.map(({ content }) => content).join(""),
  });
  return (
    <Dialog wide isDismissable title={path} onClose={onClose}>
      <Stack>
        <Loaded query={text}>
          {(code) =>
            code ? (
              <CodeBlock full code={code} language={path.split(".").at(-1)} />
            ) : (
              <Empty title="No preview">It is an image, or it is empty.</Empty>
            )
          }
        </Loaded>
        {text.hasNextPage && (
          <Button isPending={text.isFetchingNextPage} onPress={() => void text.fetchNextPage()}>
            Show more
          </Button>
        )}
      </Stack>
    </Dialog>
  );
}
