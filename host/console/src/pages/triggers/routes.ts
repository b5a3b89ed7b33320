import type { PageRoute } from "#ui";

export const routes: PageRoute[] = [
  { path: "/triggers", load: () => import("./triggers-page.tsx"), needs: "use" },
  { path: "/triggers/:name", load: () => import("./trigger-page.tsx"), needs: "use" },
];
