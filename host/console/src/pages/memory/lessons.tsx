import { Lightbulb } from "lucide-react";
import type { ReactNode } from "react";
import { Confirm, count, DialogButton, Empty, Loaded, Section, Table, Time } from "#ui";
import { Breakable } from "../../manage/index.ts";
import { type OfService, useMethod } from "../../services/index.ts";

interface Lesson {
  id: string;
  agent: string;
  text: string;
  helpful: number;
  harmful: number;
  noted_at: string;
}

export function Lessons({ service }: OfService): ReactNode {
  const lessons = useMethod<Lesson[]>(service, "lessons");
  return (
    <Section
      title="Lessons"
      description="All who use an agent share them. The counts are of the runs that a lesson has helped or misled, as a model judges it."
    >
      <Loaded query={lessons}>
        {(rows) => (
          <Table
            label="Lessons"
            rows={rows}
            rowKey={({ id }) => id}
            empty={
              <Empty icon={Lightbulb} title="No lessons yet">
                One is noted when a run shows a mistake or a correction.
              </Empty>
            }
            columns={[
              { header: "Lesson", cell: ({ text }) => <Breakable>{text}</Breakable> },
              { header: "Agent", cell: ({ agent }) => agent },
              { header: "Helpful", kind: "number", cell: ({ helpful }) => count(helpful) },
              { header: "Harmful", kind: "number", cell: ({ harmful }) => count(harmful) },
              { header: "Noted", hideOnPhone: true, cell: (it) => <Time at={it.noted_at} /> },
              service.offers("delete_lesson") && {
                header: "Actions",
                kind: "actions",
                cell: (lesson) => <Delete {...{ service, lesson }} />,
              },
            ]}
          />
        )}
      </Loaded>
    </Section>
  );
}

function Delete({ service, lesson }: OfService & { lesson: Lesson }): ReactNode {
  return (
    <DialogButton small label="Delete" aria-label={`Delete: ${lesson.text}`}>
      {(close) => (
        <Confirm
          title={`Delete this lesson of ${lesson.agent}?`}
          submit="Delete"
          done="Lesson deleted"
          onSubmit={() => service.call("delete_lesson", { id: lesson.id })}
          onClose={close}
        >
          <p>
            <q>{lesson.text}</q>
          </p>
        </Confirm>
      )}
    </DialogButton>
  );
}
