import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/audit", load: () => import("./audit-page.tsx"), needs: "manage" },
];
