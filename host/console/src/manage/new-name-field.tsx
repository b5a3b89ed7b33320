import type { ComponentProps, ReactNode } from "react";
import { TextField } from "#ui";

interface NewNameFieldProps extends Partial<ComponentProps<typeof TextField>> {
  taken: readonly { name: string }[];
}

/** The host would replace the thing that has this name, which someone who adds one does not mean. */
export function NewNameField({ taken, ...props }: NewNameFieldProps): ReactNode {
  const check = (typed: string): string | undefined =>
    taken.some(({ name }) => name === typed.trim()) ? "That name is taken." : undefined;
  return <TextField label="Name" mono isRequired validate={check} {...props} />;
}
