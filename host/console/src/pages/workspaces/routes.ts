import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/workspaces", load: () => import("./workspaces-page.tsx") },
];
