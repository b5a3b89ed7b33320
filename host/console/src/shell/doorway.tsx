import type { ReactNode } from "react";
import { useTitle } from "#ui";
import mark from "../assets/mark.svg";

interface DoorwayProps {
  title: string;
  footer?: ReactNode;
  children: ReactNode;
}

/** A page for someone who is not in a workspace yet. */
export function Doorway({ title, footer, children }: DoorwayProps): ReactNode {
  useTitle(title);
  return (
    <main className="doorway">
      <img src={mark} alt="Tenon" width={36} height={36} />
      <h1>{title}</h1>
      <div className="card">{children}</div>
      {footer && <p className="muted">{footer}</p>}
    </main>
  );
}
