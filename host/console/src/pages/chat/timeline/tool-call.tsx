import type { PartOf, ToolCall } from "@tenon/client";
import { Download, LoaderCircle, Wrench } from "lucide-react";
import type { ReactNode } from "react";
import { Badge, Button, CodeBlock, Row, type Tone } from "#ui";
import { ApprovalCard } from "./approval.tsx";
import { SavedAgent } from "./builder.tsx";
import { Files, useDownload } from "./files.tsx";
import { Fold } from "./fold.tsx";
import { glimpse, indented, reveal } from "./json-text.ts";
import { Question } from "./question.tsx";
import { SubAgent } from "./sub-agent.tsx";

const TROUBLE: Partial<Record<ToolCall["status"], [Tone, string]>> = {
  failed: ["danger", "Failed"],
  denied: ["warning", "Denied"],
  unknown: ["warning", "Outcome unknown"],
  not_run: ["neutral", "Not run"],
};

export function Call({ name, call }: { name: string; call: ToolCall }): ReactNode {
  const { status, approval, decision, question, subAgent, result } = call;
  if (question) return <Question question={question} call={call} />;
  if (subAgent) return <SubAgent name={name} started={subAgent} call={call} />;
  if (approval && status === "waiting") {
    return <ApprovalCard approval={approval} written={call.arguments} />;
  }
  // The plan itself has a row.
  if (call.name === "update-plan" && status === "ok") return null;
  const [tone, trouble] = TROUBLE[status] ?? [];
  return (
    <>
      <Fold
        name={name}
        icon={result ? <Wrench /> : <LoaderCircle className="spin" />}
        title={<code>{call.name}</code>}
        hint={glimpse(call.arguments)}
        status={trouble && <Badge tone={tone}>{trouble}</Badge>}
      >
        <CodeBlock
          label="Arguments"
          language="json"
          code={reveal(indented(call.arguments) ?? call.arguments)}
        />
        {result && <Result result={result} />}
        {decision?.by && (
          <small className="muted">
            {decision.approved ? "Approved" : "Denied"} by {decision.by}
          </small>
        )}
      </Fold>
      <Files files={call.files} />
      {call.name === "save-agent" && status === "ok" && <SavedAgent call={call} />}
    </>
  );
}

function Result({ result: { text, blob, name } }: { result: PartOf<"tool_result"> }): ReactNode {
  const save = useDownload();
  const json = indented(text);
  return (
    <>
      <CodeBlock label="Result" language={json && "json"} code={json ?? text} />
      {blob && (
        <Row>
          <Button
            small
            icon={Download}
            isPending={save.isPending}
            onPress={() => save.mutate({ blob, name: `${name}.txt` })}
          >
            Download the whole result
          </Button>
        </Row>
      )}
    </>
  );
}
