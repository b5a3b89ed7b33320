import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/knowledge", load: () => import("./knowledge-page.tsx"), needs: "use" },
];
