import { type ReactNode, useState } from "react";
import { TextField } from "#ui";
import { parseExactly } from "./values.ts";

interface JsonFieldProps {
  label: string;
  description?: ReactNode;
  placeholder?: string;
  value: unknown;
  onChange: (value: unknown) => void;
}

function fault(text: string): string | null {
  try {
    if (text.trim()) parseExactly(text);
    return null;
  } catch (error) {
    return (error as Error).message;
  }
}

/** For a value of any shape. While its text is not JSON, the form cannot be sent. */
export function JsonField({
  value,
  onChange,
  placeholder = "JSON",
  ...props
}: JsonFieldProps): ReactNode {
  const [text, setText] = useState(() => JSON.stringify(value, null, 2) ?? "");
  const change = (next: string): void => {
    setText(next);
    if (!fault(next)) onChange(next.trim() ? parseExactly(next) : undefined);
  };
  return (
    <TextField
      {...props}
      mono
      rows={2}
      placeholder={placeholder}
      validate={fault}
      value={text}
      onChange={change}
    />
  );
}
