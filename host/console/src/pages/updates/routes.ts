import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/updates", load: () => import("./updates-page.tsx"), needs: "manage" },
];
