import type { ReactNode } from "react";
import { ToggleButton } from "react-aria-components";
import { useWorkspaceQuery } from "#host";
import { ListField, Stack } from "#ui";
import styles from "./agents.module.css";

const EVERY_TOOL = "*";

interface ToolsFieldProps {
  value: string[];
  onChange: (patterns: string[]) => void;
}

/** Patterns to type, with a button for the usual one of each plugin. */
export function ToolsField({ value, onChange }: ToolsFieldProps): ReactNode {
  const { data } = useWorkspaceQuery(["tools"], (workspace, signal) =>
    workspace.request("GET", "/tools", { signal }),
  );
  const offered = new Set(data?.tools.map(({ name }) => name.replace(/_.*/, "_*")));
  const toggle = (pattern: string, isChosen: boolean): void => {
    const others = value.filter((it) => it !== pattern && it !== EVERY_TOOL);
    if (!isChosen) onChange(value.filter((it) => it !== pattern));
    else onChange(pattern === EVERY_TOOL ? [pattern] : [...others, pattern]);
  };
  return (
    <Stack gap={2}>
      <ListField
        label="Tools"
        description="Names or patterns. A run gets those of them that its person may use."
        placeholder="None"
        value={value}
        onChange={onChange}
      />
      <div className={styles.names}>
        {[EVERY_TOOL, ...offered].map((pattern) => (
          <ToggleButton
            key={pattern}
            className={styles.pattern}
            isSelected={value.includes(pattern)}
            onChange={(isChosen) => toggle(pattern, isChosen)}
          >
            {pattern === EVERY_TOOL ? "All tools" : <code>{pattern}</code>}
          </ToggleButton>
        ))}
      </div>
    </Stack>
  );
}
