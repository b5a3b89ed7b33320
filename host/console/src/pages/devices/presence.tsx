import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";
import { Badge, Muted, Row, Time } from "#ui";

/** The host sends no event when a device comes or goes. */
export const POLLED = { refetchInterval: 3000 };

export function Presence({ of }: { of: Schemas["Device"] }): ReactNode {
  const { blocked_by, connection, last_seen } = of;
  if (blocked_by) {
    return (
      <Row>
        <Badge tone="danger">Blocked</Badge>
        <Muted>by {blocked_by}</Muted>
      </Row>
    );
  }
  const at = connection?.since ?? last_seen;
  return (
    <Row>
      {connection ? <Badge tone="success">Online</Badge> : <Badge>Offline</Badge>}
      {at && (
        <Muted>
          {connection ? "since" : "last seen"} <Time at={at} />
        </Muted>
      )}
    </Row>
  );
}
