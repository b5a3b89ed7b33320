import type { ReactNode } from "react";
import { useRights } from "#host";
import { Badge, count, Facts, Link, Muted, Notice, plural, Row, Sentence } from "#ui";
import type { Overview } from "./documents.ts";

/** How far reading and embedding have come. */
export function Progress(overview: Overview): ReactNode {
  const { waiting, ready, failed, passages, embedding_error } = overview;
  return (
    <>
      <div role="status">
        <Facts
          facts={{
            Documents: (
              <Row>
                <span>
                  {count(ready)} ready, with {plural(passages, "passage")}
                </span>
                {waiting > 0 && <Badge tone="accent">{count(waiting)} being read</Badge>}
                {failed > 0 && <Badge tone="danger">{count(failed)} failed</Badge>}
              </Row>
            ),
            "Embedding model": <Embedding {...overview} />,
          }}
        />
      </div>
      {embedding_error && (
        <Notice tone="warning" title="Nothing is being embedded">
          <Sentence text={embedding_error} />
        </Notice>
      )}
    </>
  );
}

function Embedding({ embedding_model, embedded, passages }: Overview): ReactNode {
  const can = useRights();
  if (!embedding_model) {
    return (
      <>
        None, so a search goes by words alone.{" "}
        {can.manage && (
          <Muted>
            To search by meaning, <Link href="/models">add a model</Link> with <code>embed</code> in
            its name.
          </Muted>
        )}
      </>
    );
  }
  return (
    <Row>
      <code>{embedding_model}</code>
      {embedded < passages && (
        <Badge tone="accent">
          {count(embedded)} of {count(passages)} embedded
        </Badge>
      )}
    </Row>
  );
}
