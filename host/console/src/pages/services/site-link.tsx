import type { Schemas } from "@tenon/client";
import type { ReactNode } from "react";

/** The host gives the address only to members, since whoever has it can reach the service. */
export function SiteLink({ service }: { service: Schemas["ServiceSummary"] }): ReactNode {
  return (
    service.url && (
      <a className="link" href={service.url} target="_blank" rel="noopener noreferrer">
        Open the site<span className="visually-hidden"> of {service.name}</span>
      </a>
    )
  );
}
