import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/services", load: () => import("./services-page.tsx") },
  { path: "/services/:name", load: () => import("./service-page.tsx") },
];
