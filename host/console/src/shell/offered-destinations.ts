import { useRights, useWorkspaceQuery } from "#host";
import { useServices } from "../services/service.ts";
import { type Destination, destinations } from "./destinations.ts";

/** The sidebar's groups for this person. With a device, an admin also gets what they could enable for it. */
export function useOfferedDestinations(): [heading: string, links: Destination[]][] {
  const [can, services] = [useRights(), useServices()];
  const first = useWorkspaceQuery(
    ["devices", "+first"],
    (workspace, signal) => workspace.request("GET", "/devices", { query: { limit: 1 }, signal }),
    { enabled: can.manage },
  );
  const runsFleet = can.manage && Boolean(first.data?.devices.length);
  const isOffered = ({ needs, plugin }: Destination): boolean =>
    (!needs || can[needs]) &&
    (!plugin || runsFleet || Boolean(services.data?.some((it) => it.plugin === plugin)));
  return Object.entries(destinations)
    .map(([heading, links]): [string, Destination[]] => [heading, links.filter(isOffered)])
    .filter(([, links]) => links.length > 0);
}
