import type { ReactNode } from "react";
import { Button, Dialog, Row, Sentence, Stack, Table } from "#ui";
import { Breakable } from "../manage/index.ts";

export interface Refusal {
  source: string;
  error: string;
}

interface PartialFailureProps {
  title: string;
  /** What has become of the others. */
  description: string;
  refused: Refusal[];
  onClose: () => void;
}

/** Follows a form that adds many things, of which each may fail alone. */
export function PartialFailure({ refused, ...dialog }: PartialFailureProps): ReactNode {
  return (
    <Dialog wide {...dialog}>
      <Stack>
        <Table
          label="Not added"
          rows={refused.map((refusal, place) => ({ ...refusal, place }))}
          rowKey={({ place }) => place}
          columns={[
            { header: "Source", cell: ({ source }) => <Breakable>{source}</Breakable> },
            {
              header: "Why",
              cell: ({ error }) => (
                <Breakable>
                  <Sentence text={error} />
                </Breakable>
              ),
            },
          ]}
        />
        <Row justify="end">
          <Button variant="primary" onPress={dialog.onClose}>
            Done
          </Button>
        </Row>
      </Stack>
    </Dialog>
  );
}
