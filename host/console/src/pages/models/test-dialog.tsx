import type { Schemas } from "@tenon/client";
import { type ReactNode, useState } from "react";
import { useWorkspace, type Workspace } from "#host";
import { duration, FormDialog, Notice, plural, Segments, TextField } from "#ui";

/** The parts of OpenAI's replies that are shown. */
interface Reply {
  model: string;
  choices?: { message: { content?: string | null; refusal?: string | null } }[];
  data?: { embedding: number[] }[];
  usage?: { total_tokens: number };
}

type Kind = "chat" | "embed";

async function ask(workspace: Workspace, model: string, kind: Kind, text: string): Promise<Reply> {
  const reply: unknown = await (kind === "embed"
    ? workspace.request("POST", "/openai/embeddings", { body: { model, input: text } })
    : workspace.request("POST", "/openai/chat/completions", {
        body: { model, messages: [{ role: "user", content: text }] },
      }));
  return reply as Reply;
}

interface TestDialogProps {
  model: Schemas["ModelSummary"];
  onClose: () => void;
}

export function TestDialog({ model: { name, abilities }, onClose }: TestDialogProps): ReactNode {
  const workspace = useWorkspace();
  const [kind, setKind] = useState<Kind>("chat");
  const [prompt, setPrompt] = useState("Say hello in five words or fewer.");
  const [outcome, setOutcome] = useState<Outcome>();
  const send = async (): Promise<Outcome> => {
    setOutcome(undefined);
    const began = performance.now();
    const reply = await ask(workspace, name, kind, prompt);
    return { reply, milliseconds: performance.now() - began };
  };
  return (
    <FormDialog
      title={`Test ${name}`}
      description="Sends one request, which is charged like any other."
      submit="Send"
      onSubmit={send}
      onDone={setOutcome}
      onClose={onClose}
    >
      {abilities.includes("embed") && (
        <Segments
          label="Ask for"
          options={[
            { value: "chat", label: "An answer" },
            { value: "embed", label: "An embedding" },
          ]}
          value={kind}
          onChange={setKind}
        />
      )}
      <TextField label="Prompt" isRequired autoFocus value={prompt} onChange={setPrompt} />
      <div role="status">{outcome && <Answer asked={name} {...outcome} />}</div>
    </FormDialog>
  );
}

interface Outcome {
  reply: Reply;
  milliseconds: number;
}

function Answer({ asked, reply, milliseconds }: Outcome & { asked: string }): ReactNode {
  const message = reply.choices?.[0]?.message;
  const vector = reply.data?.[0]?.embedding;
  const tokens = reply.usage ? `, with ${plural(reply.usage.total_tokens, "token")}` : "";
  const isFallback = reply.model !== asked;
  return (
    <Notice
      tone={isFallback ? "warning" : "success"}
      title={`${isFallback ? `${asked} failed. Its fallback ` : ""}${reply.model} answered in ${duration(milliseconds)}${tokens}`}
    >
      {vector
        ? `A vector of ${plural(vector.length, "number")}`
        : (message?.content ?? message?.refusal)}
    </Notice>
  );
}
