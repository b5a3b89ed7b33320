import type { ReactNode } from "react";
import { Button } from "./button.tsx";
import { Muted, Row } from "./layout.tsx";

interface PagerProps {
  /** The cursors that have led to this page. */
  trail: string[];
  next: string | null | undefined;
  onTurn: (trail: string[]) => void;
}

/** It shows nothing where there is only one page. */
export function Pager({ trail, next, onTurn }: PagerProps): ReactNode {
  if (trail.length === 0 && !next) return null;
  return (
    <Row>
      <Button isDisabled={trail.length === 0} onPress={() => onTurn(trail.slice(0, -1))}>
        Previous
      </Button>
      <Button isDisabled={!next} onPress={() => next && onTurn([...trail, next])}>
        Next
      </Button>
      <Muted>Page {trail.length + 1}</Muted>
    </Row>
  );
}
