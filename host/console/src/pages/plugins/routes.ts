import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/plugins", load: () => import("./plugins-page.tsx") },
  { path: "/plugins/:name", load: () => import("./plugin-page.tsx") },
];
