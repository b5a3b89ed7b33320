import type { ReactNode } from "react";

interface Parent {
  children?: ReactNode;
}

/** One below the other. `gap` counts steps of 4px. */
export function Stack({ gap = 4, children }: Parent & { gap?: number }): ReactNode {
  return (
    <div className="stack" style={{ gap: gap * 4 }}>
      {children}
    </div>
  );
}

/** Side by side, and wrapping. */
export function Row({ justify, children }: Parent & { justify?: "end" | "between" }): ReactNode {
  return (
    <div className="row" data-justify={justify}>
      {children}
    </div>
  );
}

/** Equal columns, as many as fit at `min` pixels each. */
export function Columns({ min = 180, children }: Parent & { min?: number }): ReactNode {
  const gridTemplateColumns = `repeat(auto-fit, minmax(min(${min}px, 100%), 1fr))`;
  return (
    <div className="columns" style={{ gridTemplateColumns }}>
      {children}
    </div>
  );
}

export function Card({ children }: Parent): ReactNode {
  return <div className="card">{children}</div>;
}

export function Muted({ children }: Parent): ReactNode {
  return <span className="muted">{children}</span>;
}

/** Names and values. One with nothing to show is left out. */
export function Facts({ facts }: { facts: Record<string, ReactNode> }): ReactNode {
  return (
    <dl className="facts">
      {Object.entries(facts)
        .filter(([, value]) => Boolean(value) || value === 0)
        .map(([name, value]) => (
          <div key={name}>
            <dt>{name}</dt>
            <dd>{value}</dd>
          </div>
        ))}
    </dl>
  );
}
