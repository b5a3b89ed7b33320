import type { Schemas } from "@tenon/client";
import { Link2 } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import { Button, CodeBlock, Dialog, Loaded, Row, Table, Time, useAction } from "#ui";

interface ShareProps {
  thread: Schemas["Thread"];
  onClose: () => void;
}

export function ShareDialog({ thread, onClose }: ShareProps): ReactNode {
  const handle = useWorkspace().thread(thread.id);
  const links = useWorkspaceQuery(["chat", "links", thread.id], (_, signal) =>
    handle.links({ signal }),
  );
  const create = useAction(() => handle.share());
  const revoke = useAction((id: string) => handle.unshare(id), "Link revoked");
  const made = links.data?.some(({ id }) => id === create.data?.id) ? create.data : undefined;
  return (
    <Dialog title="Share by link" onClose={onClose} isDismissable>
      <p>
        Whoever has a link can read what has been said so far, without signing in. It leaves out
        reasoning, tools' arguments and results, files and people's names.
      </p>
      {made?.url && <CodeBlock label="Copy it now: it is shown only once" code={made.url} />}
      <Loaded query={links}>
        {(rows) =>
          rows.length > 0 && (
            <Table
              label="Links"
              rows={rows}
              rowKey={(link) => link.id}
              columns={[
                { header: "Made", cell: (link) => <Time at={link.created_at} /> },
                { header: "By", cell: (link) => link.created_by },
                {
                  header: "Actions",
                  kind: "actions",
                  cell: ({ id }) => (
                    <Button
                      small
                      isPending={revoke.isPending && revoke.variables === id}
                      onPress={() => revoke.mutate(id)}
                    >
                      Revoke
                    </Button>
                  ),
                },
              ]}
            />
          )
        }
      </Loaded>
      <Row justify="end">
        <Button
          variant="primary"
          icon={Link2}
          isPending={create.isPending}
          onPress={() => create.mutate()}
        >
          Create link
        </Button>
      </Row>
    </Dialog>
  );
}
