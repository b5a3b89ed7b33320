import { Plus, X } from "lucide-react";
import { type ReactNode, useState } from "react";
import { Button, IconButton, Stack, TextField } from "#ui";
import styles from "./grant.module.css";

interface PairsProps {
  /** What one pair is, such as "setting". */
  noun: string;
  placeholders: [key: string, value: string];
  /** Keys that are edited elsewhere, and left as they are. */
  except: string[];
  entries: Record<string, string>;
  onChange: (entries: Record<string, string>) => void;
}

export function Pairs({ noun, placeholders, except, entries, onChange }: PairsProps): ReactNode {
  const [rows, setRows] = useState(() =>
    Object.entries(entries)
      .filter(([key]) => !except.includes(key))
      .map(([key, value], id) => ({ id, key, value })),
  );
  const update = (next: typeof rows): void => {
    setRows(next);
    const kept = Object.entries(entries).filter(([key]) => except.includes(key));
    onChange({
      ...Object.fromEntries(next.map(({ key, value }) => [key, value])),
      ...Object.fromEntries(kept),
    });
  };
  const clash = (key: string): string | null =>
    except.includes(key) || rows.filter((row) => row.key === key).length > 1
      ? "This name is taken."
      : null;
  return (
    <Stack gap={2}>
      {rows.map((row, at) => (
        <div key={row.id} className={styles.pair}>
          <TextField
            label={`Name of ${noun} ${at + 1}`}
            hideLabel
            mono
            isRequired
            placeholder={placeholders[0]}
            validate={clash}
            value={row.key}
            onChange={(key) => update(rows.with(at, { ...row, key }))}
          />
          <TextField
            label={`Value of ${noun} ${at + 1}`}
            hideLabel
            mono
            rows={1}
            placeholder={placeholders[1]}
            value={row.value}
            onChange={(value) => update(rows.with(at, { ...row, value }))}
          />
          <IconButton
            icon={X}
            label={`Remove ${noun} ${at + 1}`}
            onPress={() => update(rows.toSpliced(at, 1))}
          />
        </div>
      ))}
      <Button
        small
        icon={Plus}
        onPress={() => setRows([...rows, { id: (rows.at(-1)?.id ?? 0) + 1, key: "", value: "" }])}
      >
        Add a {noun}
      </Button>
    </Stack>
  );
}
