import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/agents", load: () => import("./agents-page.tsx") },
  { path: "/agents/new", load: () => import("./new-agent-page.tsx"), needs: "use" },
  { path: "/agents/:name", load: () => import("./agent-page.tsx") },
  { path: "/agents/:name/edit", load: () => import("./edit-agent-page.tsx"), needs: "use" },
];
