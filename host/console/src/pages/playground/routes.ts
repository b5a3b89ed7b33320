import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/playground", load: () => import("./playground-page.tsx") },
];
