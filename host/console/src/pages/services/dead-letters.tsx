import type { UseQueryResult } from "@tanstack/react-query";
import type { DeadLetter } from "@tenon/client";
import { Braces, Trash2 } from "lucide-react";
import type { ReactNode } from "react";
import { useWorkspace, useWorkspaceQuery } from "#host";
import {
  Button,
  Confirm,
  Dialog,
  JsonBlock,
  Loaded,
  Section,
  Sentence,
  Table,
  Time,
  useAction,
} from "#ui";
import { Breakable, Named, RowMenu } from "../../manage/index.ts";

export const MOST_LETTERS = 100;

/** The oldest ones. */
export function useDeadLetters(name: string): UseQueryResult<DeadLetter[]> {
  return useWorkspaceQuery(
    ["dead-letters", name],
    async (workspace, signal) => {
      const letters: DeadLetter[] = [];
      for await (const letter of workspace.service(name).deadLetters({ signal }))
        if (letters.push(letter) === MOST_LETTERS) break;
      return letters;
    },
    // One that is retried may fail again.
    { refetchInterval: 10_000 },
  );
}

export function DeadLetters({ name }: { name: string }): ReactNode {
  const letters = useDeadLetters(name);
  const more =
    letters.data?.length === MOST_LETTERS ? ` These are the oldest ${MOST_LETTERS}.` : "";
  return (
    <Section
      title="Dead letters"
      description={`Events and timers that it has failed at too often.${more}`}
    >
      <Loaded query={letters}>
        {(rows) => (
          <Table
            label="Dead letters"
            rows={rows}
            rowKey={({ id }) => id}
            empty={<p>There are none.</p>}
            columns={[
              {
                header: "Name",
                cell: ({ name, kind }) => (
                  <Named name={<Breakable>{name}</Breakable>}>
                    {kind === "event" ? "An event" : "A timer"}
                  </Named>
                ),
              },
              {
                header: "Last error",
                cell: ({ error }) => <Breakable>{error && <Sentence text={error} />}</Breakable>,
              },
              { header: "Attempts", kind: "number", cell: ({ attempts }) => attempts },
              { header: "Due", cell: ({ at }) => <Time at={at} /> },
              {
                header: "Actions",
                kind: "actions",
                cell: (letter) => <Actions of={name} letter={letter} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Actions({ of, letter }: { of: string; letter: DeadLetter }): ReactNode {
  const service = useWorkspace().service(of);
  const { id, name, data } = letter;
  const retry = useAction(() => service.retry(id), `${name} is queued again`);
  return (
    <>
      <Button
        small
        aria-label={`Retry ${name}`}
        isPending={retry.isPending}
        onPress={() => retry.mutate()}
      >
        Retry
      </Button>
      <RowMenu
        of={name}
        actions={[
          {
            label: "Show its data",
            icon: Braces,
            dialog: (close) => (
              <Dialog wide isDismissable title={name} onClose={close}>
                <JsonBlock value={data} full />
              </Dialog>
            ),
          },
          {
            label: "Discard",
            icon: Trash2,
            danger: true,
            dialog: (close) => (
              <Confirm
                title={`Discard ${name}?`}
                submit="Discard"
                done={`${name} is discarded`}
                onSubmit={() => service.discard(id)}
                onClose={close}
              >
                <p>The service will never get it.</p>
              </Confirm>
            ),
          },
        ]}
      />
    </>
  );
}
