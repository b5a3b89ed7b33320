import type { Schemas } from "@tenon/client";
import { Play, Square } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Form } from "react-aria-components";
import { useRights } from "#host";
import { Button, ErrorNotice, JsonBlock, Muted, Prose, Row, Segments, Stack, TextField } from "#ui";
import { Hints } from "../plugins/overview.tsx";
import { useCall } from "./call.ts";
import styles from "./playground.module.css";
import { Result } from "./result.tsx";
import { Properties, Union } from "./schema-field.tsx";
import { type JsonObject, shapeOf } from "./shape.ts";
import { blank, parseArguments } from "./values.ts";

/** One tool: its arguments, and how the last call went. */
export function Bench({ tool }: { tool: Schemas["ToolSpec"] }): ReactNode {
  const can = useRights();
  const root = tool.input_schema;
  const shape = shapeOf(root, root);
  const hasForm = shape.kind === "object" || shape.kind === "union";
  const [view, setView] = useState<"form" | "json" | "schema">(hasForm ? "form" : "json");
  // One of the two holds the arguments: the text from when it is edited until the form is shown.
  const [value, setValue] = useState(() => blank(root, root) ?? {});
  const [text, setText] = useState<string>();
  const [fault, setFault] = useState<unknown>();
  const call = useCall(tool.name);

  const withArguments = (next: (args: JsonObject) => void): void => {
    try {
      next(parseArguments(text ?? JSON.stringify(value ?? {})));
      setFault(undefined);
    } catch (error) {
      setFault(error);
    }
  };
  const show = (next: typeof view): void => {
    if (next !== "form") setView(next);
    else
      withArguments((args) => {
        setValue(args);
        setText(undefined);
        setView(next);
      });
  };
  const bound = { root, value, onChange: (next: unknown) => setValue(next ?? {}) };

  return (
    <div className={styles.bench}>
      <header>
        <Row>
          <h2 className="mono">{tool.name}</h2>
          <Hints tool={tool} />
        </Row>
        <p>
          <Prose text={tool.description} />
        </p>
      </header>
      <Form
        aria-label="Arguments"
        onSubmit={(event) => {
          event.preventDefault();
          withArguments(call.run);
        }}
      >
        <Stack>
          <Row justify="between">
            <h3>Arguments</h3>
            <Segments
              label="View"
              value={view}
              onChange={show}
              options={[
                ...(hasForm ? [{ value: "form", label: "Form" } as const] : []),
                { value: "json", label: "JSON" },
                { value: "schema", label: "Schema" },
              ]}
            />
          </Row>
          {view === "form" && shape.kind === "union" && (
            <Union {...bound} name="arguments" variants={shape.variants} />
          )}
          {view === "form" &&
            shape.kind === "object" &&
            (shape.properties.length > 0 ? (
              <Properties {...bound} properties={shape.properties} />
            ) : (
              <Muted>It takes none.</Muted>
            ))}
          {view === "json" && (
            <TextField
              label="Arguments as JSON"
              hideLabel
              mono
              rows={8}
              value={text ?? JSON.stringify(value, null, 2)}
              onChange={setText}
            />
          )}
          {view === "schema" && <JsonBlock label="Of its arguments" value={root} />}
          {view === "schema" && tool.output_schema && (
            <JsonBlock label="Of its result" value={tool.output_schema} />
          )}
          {fault !== undefined && <ErrorNotice error={fault} />}
          {can.use ? (
            <div className={styles.run}>
              <Button type="submit" variant="primary" icon={Play} isPending={call.isRunning}>
                Run
              </Button>
              {call.isRunning && (
                <Button icon={Square} onPress={call.cancel}>
                  Cancel
                </Button>
              )}
            </div>
          ) : (
            <Muted>A viewer cannot call tools.</Muted>
          )}
        </Stack>
      </Form>
      {can.use && <Result call={call} />}
    </div>
  );
}
