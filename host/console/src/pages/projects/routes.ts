import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/projects", load: () => import("./projects-page.tsx") },
  { path: "/projects/:project", load: () => import("./folder-page.tsx") },
];
