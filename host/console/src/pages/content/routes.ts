import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/content", load: () => import("./content-page.tsx"), needs: "manage" },
];
