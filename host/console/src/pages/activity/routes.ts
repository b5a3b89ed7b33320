import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/activity", load: () => import("./activity-page.tsx") },
];
