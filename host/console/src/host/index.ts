export { tenon } from "./client.ts";
export { refresh, useHostQuery, useWorkspaceQuery } from "./queries.ts";
export { type Rights, useMe, useRights, useWorkspace, type Workspace } from "./scope.ts";
