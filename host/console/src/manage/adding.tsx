// Whether a page's dialog for a new thing is open lives in the address. So other pages can link to
// it, and it outlasts the empty state whose button opened it.

import { Plus } from "lucide-react";
import type { ReactNode } from "react";
import { Button, useSearchParam } from "#ui";

export function AddButton({ label, primary }: { label: string; primary?: boolean }): ReactNode {
  const [, setAdding] = useSearchParam("add");
  const variant = primary ? "primary" : "secondary";
  return (
    <Button icon={Plus} variant={variant} aria-haspopup="dialog" onPress={() => setAdding("1")}>
      {label}
    </Button>
  );
}

export function WhileAdding({
  children,
}: {
  children: (close: () => void) => ReactNode;
}): ReactNode {
  const [adding, setAdding] = useSearchParam("add");
  return adding && children(() => setAdding(""));
}
