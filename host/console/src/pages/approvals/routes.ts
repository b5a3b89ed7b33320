import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/approvals", load: () => import("./approvals-page.tsx") },
];
