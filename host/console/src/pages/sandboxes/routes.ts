import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/sandboxes", load: () => import("./sandboxes-page.tsx") },
];
